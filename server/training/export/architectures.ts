export const GGUF_ARCHITECTURES = ["llama", "qwen2", "qwen3"];

/** `architecture` is transformers' `model_type`. Ollama needs a GGUF too. */
export const canExportGguf = (architecture: string): boolean => GGUF_ARCHITECTURES.includes(architecture);
