// Guesses which Hugging Face model a served one came from. It never calls the hub, so a guess may not exist.
import type { Access, ModelChoice } from "../backends/backend";
import { parseModel } from "../backends/connect";
import { REPO } from "../backends/embedded/download";
import type { Server } from "../backends/ollama";
import { Failure } from "../failure";
import { families, isGated, mayBeGated } from "./source-families";

type Metadata = Record<string, unknown>;

const HUB = /^(https:\/\/)?(hf|huggingface)\.co\//i;
const SIZE = /(?<![a-z\d.])\d+(\.\d+)?[bm](?![a-z\d])/;
const PACKAGING = /([-._](gguf|i1|awq|gptq|int[48]|fp8|mlx|bnb|[48]bit|i?q\d(_\w+)?|b?f16))+$/i;
/** They publish other people's models, converted. */
const CONVERTERS =
  /^(bartowski|TheBloke|mradermacher|lmstudio-community|ggml-org|QuantFactory|MaziyarPanahi)$/i;

const knownRepos = families.flatMap(({ repos }) => Object.values(repos).flat());
const compact = (name: string) => name.toLowerCase().replace(/[-_: ]/g, "");
const wordsOf = (name: string) => name.toLowerCase().split(/[-_: /]/);
const lastPart = (name: string) => name.slice(name.lastIndexOf("/") + 1);
const textOf = (value: unknown) => (typeof value === "string" ? value : "");

export async function suggestSources(model: string, access: Access): Promise<ModelChoice[]> {
  const { kind, name } = parseModel(model);
  if (kind === "hf") return [];
  const metadata = kind === "ollama" ? await readMetadata(name, access) : {};
  const title = ["basename", "size_label", "finetune", "version"]
    .map((key) => textOf(metadata[`general.${key}`]))
    .filter(Boolean)
    .join("-");
  // In Ollama, owner/model without a host is on Ollama's own registry.
  const namesRepo = kind === "openai" || HUB.test(name);

  const guesses: [repos: string[], reason: string][] = [
    [namesRepo ? unconverted(name) : [], "from its name"],
    [inFamily(title), "from its metadata"],
    [inFamily(lastPart(name).replace(PACKAGING, "")), "from its name"],
    // Last, since for an instruction-tuned model this is often the pretrained one beneath it.
    [parentsOf(metadata), "its metadata names this as a parent"],
  ];
  const choices = new Map<string, ModelChoice>();
  for (const [repos, reason] of guesses) {
    for (const repo of repos.filter((repo) => !choices.has(repo.toLowerCase()))) {
      choices.set(repo.toLowerCase(), { model: `hf:${repo}`, detail: reason + gateOf(repo) });
    }
  }
  return [...choices.values()];
}

function gateOf(repo: string): string {
  if (isGated(repo)) return "; gated: accept its terms on Hugging Face, and set a token";
  return mayBeGated(repo) || !knownRepos.includes(repo) ? "; may need a token" : "";
}

async function readMetadata(name: string, access: Access): Promise<Metadata> {
  let server: Server | undefined;
  try {
    server = new (await import("../backends/ollama")).Server(access);
    return (await server.show(name)).model_info ?? {};
  } catch (error) {
    if (error instanceof Failure) return {};
    throw error;
  } finally {
    server?.endpoint.close();
  }
}

/** The repository that a name spells out, less its quantisation. */
function unconverted(name: string): string[] {
  const repo = name.replace(HUB, "").replace(/:.*/, "").replace(PACKAGING, "");
  const known = namedExactly(lastPart(repo));
  if (known.length > 0 || !REPO.test(repo)) return known;
  if (!CONVERTERS.test(repo.slice(0, repo.indexOf("/")))) return [repo];
  // Some converters write the maker into the name, as in Qwen_Qwen3-8B.
  return [lastPart(repo).replace("_", "/")].filter((original) => REPO.test(original));
}

const namedExactly = (name: string) => knownRepos.filter((repo) => compact(lastPart(repo)) === compact(name));

function inFamily(name: string): string[] {
  const text = name.toLowerCase();
  const size = SIZE.exec(text);
  const familyName = compact(text.slice(0, size?.index).replace(/:.*|[-_ ](instruct|it)\b.*/, ""));
  const { repos = {} } = families.find(({ names }) => names.includes(familyName)) ?? {};
  const words = wordsOf(name);
  const sharedWords = (repo: string) => wordsOf(repo).filter((word) => words.includes(word)).length;
  // Phi-3's sizes also go by words, such as phi3:medium.
  const likeness = (some: string[]) => Math.max(...some.map(sharedWords));
  const bySize = Object.values(repos).sort((a, b) => likeness(b) - likeness(a));
  const candidates = (size ? repos[size[0]] : bySize[0]) ?? [];
  return [...namedExactly(name), ...[...candidates].sort((a, b) => sharedWords(b) - sharedWords(a))];
}

const parentsOf = (metadata: Metadata) =>
  Object.entries(metadata)
    .filter(([key, url]) => /^general\.base_model\.\d+\.repo_url$/.test(key) && HUB.test(textOf(url)))
    .map(([, url]) => textOf(url).replace(HUB, ""))
    .filter((repo) => REPO.test(repo));
