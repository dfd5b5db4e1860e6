// Runs in Deno, as it is. It makes Python's memory snapshot, or else runs one program from that snapshot. It is
// never told what the program should return.
import type * as Pyodide from "pyodide";

declare const Deno: {
  args: string[];
  ppid: number;
  stdin: { readable: ReadableStream<Uint8Array> };
  stdout: { writeSync(bytes: Uint8Array): number };
  permissions: { revokeSync(permission: { name: string }): void };
  readFileSync(path: string): Uint8Array;
  readTextFileSync(path: string): string;
  exit(): never;
};

const [mode, library = "", indexURL, source = ""] = Deno.args;
const { loadPyodide } = (await import(library)) as typeof Pyodide;
const discard = () => undefined;
const options = {
  indexURL,
  env: { PYTHONHASHSEED: "0" },
  stdin: () => null,
  stdout: discard,
  stderr: discard,
};

function write(bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length;) done += Deno.stdout.writeSync(bytes.subarray(done));
}

const send = (line: string): void => write(new TextEncoder().encode(`${line}\n`));

/** Emscripten also throws things that are no Error. */
const messageOf = (error: unknown): string => (error as { message?: string }).message ?? String(error);

async function makeSnapshot(): Promise<void> {
  const python = await loadPyodide({ ...options, _makeSnapshot: true });
  python.runPython(Deno.readTextFileSync(source));
  write(python.makeMemorySnapshot());
}

/** Python keeps looking at its interrupt flag, which lets an endless loop end with a parent that was killed. */
function endWithParent(python: Pyodide.PyodideAPI): void {
  const parent = Deno.ppid;
  let looks = 0;
  const flag = Object.defineProperty({}, 0, {
    get: () => (++looks % 10_000 === 0 && Deno.ppid !== parent ? Deno.exit() : 0),
    set: discard,
  });
  python.setInterruptBuffer(flag as Int32Array);
}

async function runProgram(): Promise<void> {
  const python = await loadPyodide({ ...options, _loadSnapshot: Deno.readFileSync(source) });
  const request = await new Response(Deno.stdin.readable).text();
  endWithParent(python);
  Deno.permissions.revokeSync({ name: "read" });
  // Deno grants these without a permission, and two of them write to its folder.
  for (const name of ["caches", "localStorage", "Worker"]) Reflect.deleteProperty(globalThis, name);
  const run = (python.globals as unknown as Map<string, (request: string) => Iterable<string>>).get("run");
  if (!run) throw new Error("The snapshot lacks the harness.");
  send(JSON.stringify({ kind: "started", text: "" }));
  try {
    for (const event of run(request)) send(event);
  } catch (error) {
    const isStackFull = error instanceof RangeError && error.message.includes("call stack");
    const text = isStackFull ? "it recurses deeper than the sandbox can" : messageOf(error);
    send(JSON.stringify({ kind: isStackFull ? "unsupported" : "raised", text }));
  }
}

await (mode === "snapshot" ? makeSnapshot() : runProgram());
Deno.exit();
