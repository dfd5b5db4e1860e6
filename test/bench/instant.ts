// For timing everything but the model.
const peak = 'process.on("exit", () => console.error(process.resourceUsage().maxRSS))';
/** As NODE_OPTIONS, this makes a process end its stderr with its peak memory. */
export const TELL_PEAK = `--import=data:text/javascript,${encodeURIComponent(peak)}`;
export const peakOf = (stderr: string): number => Math.round(Number(stderr.trim().split("\n").at(-1)) / 1024);

export const instant = {
  info: { digest: null, server: "instant", context: null },
  concurrency: 160,
  generate: async ({ seed }) => ({
    // Of several lengths, so that the report has symptoms to find.
    text: `${"Sure. ".repeat(seed % 5)}{"item": "sofa", "color": "red"}`,
    cut: false,
    promptTokens: 90,
    replyTokens: 20,
  }),
  close() {},
};
