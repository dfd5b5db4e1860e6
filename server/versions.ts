// Every stored format has a number, so that an older Unlost refuses what it would misread.
import { Failure } from "./failure";

export class NewerFormat extends Failure {
  constructor(place: string) {
    super(`${place} was written by a newer Unlost. Update Unlost to open it.`);
  }
}

/** Call it before the record is validated, since a newer one may have any shape. */
export function assertKnownFormat(place: string, { format }: { format?: unknown }, current: number): void {
  if (typeof format === "number" && format > current) throw new NewerFormat(place);
}
