// The Hugging Face repositories behind the common families, by the names that Ollama gives them.

export interface Family {
  /** Without separators, in lower case. */
  names: string[];
  /** By size. The first is the one that a name without a size stands for. */
  repos: Record<string, string[]>;
}

const sized = (sizes: string, ...patterns: string[]): Family["repos"] =>
  Object.fromEntries(
    sizes.split(" ").map((size) => [size.toLowerCase(), patterns.map((name) => name.replace("*", size))]),
  );

const family = (names: string, ...repos: Family["repos"][]): Family => ({
  names: names.split(" "),
  repos: Object.fromEntries(repos.flatMap((some) => Object.entries(some))),
});

export const families: Family[] = [
  family("llama3 metallama3", sized("8B 70B", "meta-llama/Meta-Llama-3-*-Instruct")),
  family("llama3.1 metallama3.1", sized("8B 70B 405B", "meta-llama/Llama-3.1-*-Instruct")),
  family("llama3.2", sized("3B 1B", "meta-llama/Llama-3.2-*-Instruct")),
  family("llama3.3", sized("70B", "meta-llama/Llama-3.3-*-Instruct")),
  family("qwen2", sized("7B 0.5B 1.5B 72B", "Qwen/Qwen2-*-Instruct")),
  family("qwen2.5", sized("7B 0.5B 1.5B 3B 14B 32B 72B", "Qwen/Qwen2.5-*-Instruct")),
  family("qwen2.5coder", sized("7B 0.5B 1.5B 3B 14B 32B", "Qwen/Qwen2.5-Coder-*-Instruct")),
  family(
    "qwen3",
    sized("8B 0.6B 1.7B 14B 32B", "Qwen/Qwen3-*"),
    sized("4B", "Qwen/Qwen3-*", "Qwen/Qwen3-*-Instruct-2507", "Qwen/Qwen3-*-Thinking-2507"),
    sized("30B", "Qwen/Qwen3-*-A3B", "Qwen/Qwen3-*-A3B-Instruct-2507", "Qwen/Qwen3-*-A3B-Thinking-2507"),
  ),
  family("gemma", sized("7b 2b", "google/gemma-1.1-*-it", "google/gemma-*-it")),
  family("gemma2", sized("9b 2b 27b", "google/gemma-2-*-it")),
  family("gemma3", sized("4b 270m 1b 12b 27b", "google/gemma-3-*-it")),
  family("mistral", sized("7B", ...["3", "2", "1"].map((v) => `mistralai/Mistral-*-Instruct-v0.${v}`))),
  family("mistralnemo", sized("12B", "mistralai/Mistral-Nemo-Instruct-2407")),
  family(
    "phi3",
    sized("3.8B", "microsoft/Phi-3-mini-128k-instruct", "microsoft/Phi-3-mini-4k-instruct"),
    sized("14B", "microsoft/Phi-3-medium-128k-instruct", "microsoft/Phi-3-medium-4k-instruct"),
  ),
  family("phi3.5", sized("3.8B", "microsoft/Phi-3.5-mini-instruct")),
  family("phi4", sized("14B", "microsoft/phi-4")),
  family("phi4mini", sized("3.8B", "microsoft/Phi-4-mini-instruct")),
  family("smollm2", sized("1.7B 360M 135M", "HuggingFaceTB/SmolLM2-*-Instruct")),
];

export const isGated = (repo: string): boolean => /^(meta-llama\/|google\/gemma)/i.test(repo);
/** Mistral has put its models behind terms, and taken some out again. */
export const mayBeGated = (repo: string): boolean => /^mistralai\//i.test(repo);
