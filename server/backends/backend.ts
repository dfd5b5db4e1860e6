import type { Message } from "../conversation/messages";
import type { Tool } from "../tasks/task";

export interface Sampling {
  temperature: number;
  /** 0 keeps the whole vocabulary. */
  topK: number;
  topP: number;
  maxTokens: number;
  think: boolean;
}

export interface GenerateRequest {
  messages: Message[];
  sampling: Sampling;
  seed: number;
  tools?: Tool[];
  /** A JSON Schema that the reply should follow. A backend that cannot enforce one ignores it. */
  schema?: Record<string, unknown>;
}

export interface Reply {
  /** Native tool calls are appended as lines of `{"name","arguments"}`. */
  text: string;
  /** Present where the server returns reasoning apart from the text. */
  reasoning?: string;
  /** The reply reached its token limit. A context that fills up is a failure instead. */
  cut: boolean;
  promptTokens: number;
  replyTokens: number;
}

export interface ScoreRequest {
  messages: Message[];
  reply: string;
}

/** Offsets into the reply, in UTF-16 units. Tokens that split a character each cover all of it. */
export interface ScoredToken {
  start: number;
  end: number;
  logProbability: number;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** Receives each new piece of the reply. */
  onText?: (piece: string) => void;
  /** The server had no room, and asks for this pause. The request is repeated once the answer resolves. */
  onBusy?: (pause: Promise<void>) => Promise<void>;
}

/** Recorded with every run. It holds no secret. */
export interface ModelInfo {
  /** Changes when the weights do; null where the server does not tell. */
  digest: string | null;
  /** Without a digest, a fingerprint of the server's address stands in for it. */
  address?: string;
  /** The server's name and version, such as "Ollama 0.24.0". */
  server: string;
  /** Tokens for prompt and reply together; null where the server does not tell. */
  context: number | null;
  /** Set when the server passes requests on to another host. */
  remoteHost?: string;
}

export interface Backend {
  readonly info: ModelInfo;
  /** How many conversations at once keep this backend busy. */
  readonly concurrency: number;
  /** Where the server does not tell its capacity, a run tries more conversations, up to this many. */
  readonly mostConcurrency?: number;
  /** Rejects with a `Failure`, or with the signal's reason. It never shortens a prompt. */
  generate(request: GenerateRequest, options?: CallOptions): Promise<Reply>;
  /** The tokens of each reply, without an end-of-turn token. A text has the same tokens in every context. */
  score?(pairs: ScoreRequest[], options?: Pick<CallOptions, "signal">): Promise<ScoredToken[][]>;
  close(): void;
}

/** How to reach models from this machine. It comes from the user, never from a workspace file, and is never stored. */
export interface Access {
  url?: string;
  apiKey?: string;
  hubToken?: string;
  /** An interpreter that has the engine's packages, in place of the private environment. */
  python?: string;
  /** Where a fine-tune runs, if not on one device with the model that its job names. */
  placement?: { gpus?: number; machines?: number; leader?: string; launcher?: string; modelFolder?: string };
}

/** A step of getting ready, such as an install or a download. */
export interface Preparation {
  message: string;
  /** From 0 to 1, where known. */
  fraction?: number;
}

export interface ConnectOptions extends Access {
  context?: number;
  adapter?: string;
  signal?: AbortSignal;
  onProgress?: (step: Preparation) => void;
}

export interface ModelChoice {
  /** With its prefix, such as "ollama:qwen3:8b". */
  model: string;
  detail: string;
}
