// Decides which cuts get samples, and when to stop. It does not know what a chat or a model is.
import { type Conclusion, conclude, riskOfEach, mostHarmful, type Scores, stretchesOf } from "./effects";

/** The samples of each cut at the end of each round. Only there is a conclusion drawn. */
const ROUNDS = [8, 16, 24];
/** Up to this many replies are each measured. A longer chat starts from quarters. */
const ALL_MEASURED = 8;
/** In points. A stretch that costs less is not searched for one reply. */
const WORTH_SPLITTING = 20;

export interface Draw {
  cut: number;
  sample: number;
}

/** Gives each draw's score, or null for an error, to `record`. Draws of one cut are neighbours. */
export type Sampler = (draws: Draw[], record: (draw: Draw, score: number | null) => void) => Promise<void>;

export class Search {
  readonly scores: Scores;
  readonly risk: number;
  /** The draws that have been asked for. */
  planned = 0;
  private readonly rounds: number[];

  /** `samples` makes it one round of that size. */
  constructor(
    readonly replies: number,
    samples?: number,
  ) {
    this.rounds = samples === undefined ? ROUNDS : [samples];
    this.risk = riskOfEach(replies, this.rounds.length);
    const parts = replies <= ALL_MEASURED ? replies : 4;
    this.scores = new Map(
      Array.from({ length: parts + 1 }, (_, part) => [Math.round((part * replies) / parts), []]),
    );
  }

  async run(sampler: Sampler): Promise<Conclusion> {
    let conclusion: Conclusion = { finding: "unmeasured" };
    for (const size of this.rounds) {
      await this.fill(size, sampler);
      for (let splits = 0; splits < Math.log2(this.replies) && this.split(); splits++)
        await this.fill(size, sampler);
      conclusion = conclude(this.scores, this.replies, this.risk);
      if (!["unclear", "spread", "helps"].includes(conclusion.finding)) break;
    }
    return conclusion;
  }

  /** In the chat's order, so that each prompt begins as the one before did. */
  private async fill(size: number, sampler: Sampler): Promise<void> {
    const draws = [...this.scores]
      .sort(([a], [b]) => a - b)
      .flatMap(([cut, { length: drawn }]) =>
        Array.from({ length: size - drawn }, (_, index) => ({ cut, sample: drawn + index })),
      );
    this.planned += draws.length;
    await sampler(draws, ({ cut, sample }, score) => {
      const drawn = this.scores.get(cut);
      if (drawn) drawn[sample] = score;
    });
  }

  /** Halves the stretch that costs most, and tells whether there was one. */
  private split(): boolean {
    const worst = mostHarmful(stretchesOf(this.scores, this.risk));
    if (!worst || worst.first === worst.last || (worst.effect ?? 0) < WORTH_SPLITTING) return false;
    this.scores.set(Math.floor((worst.first - 1 + worst.last) / 2), []);
    return true;
  }
}
