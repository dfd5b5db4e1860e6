/** How many characters two versions of a text share at the start, and at the end. These do not overlap. */
export interface Change {
  head: number;
  tail: number;
}

/** Compares in blocks, which the engine does many times faster than it does single characters. */
function shared(limit: number, isSame: (from: number, to: number) => boolean): number {
  let length = 0;
  for (let block = 2 ** 16; block >= 1; block /= 16)
    while (length + block <= limit && isSame(length, length + block)) length += block;
  return length;
}

export function changeBetween(before: string, after: string): Change {
  const limit = Math.min(before.length, after.length);
  const head = shared(limit, (from, to) => before.slice(from, to) === after.slice(from, to));
  const ending = (text: string, from: number, to: number) => text.slice(text.length - to, text.length - from);
  const tail = shared(limit - head, (from, to) => ending(before, from, to) === ending(after, from, to));
  return { head, tail };
}
