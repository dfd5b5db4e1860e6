import { points } from "../format";
import { themeColor } from "./ChartCanvas";

/** The axes of a chart with one row for each label. Its points always reach from 0, or below, to 100. */
export function pointScales(axis: string, lowest = 0) {
  const [muted, line] = [themeColor("--muted"), themeColor("--line")];
  return {
    x: {
      min: 25 * Math.floor(lowest / 25),
      max: 100,
      border: { display: false },
      ticks: {
        stepSize: 25,
        color: muted,
        maxRotation: 0,
        callback: (value: string | number) => points(Number(value)),
      },
      grid: { color: ({ tick }: { tick: { value: number } }) => (tick.value === 0 ? muted : line) },
      title: { display: true, text: axis, color: muted },
    },
    y: {
      border: { display: false },
      grid: { display: false },
      ticks: { color: themeColor("--ink"), font: { size: 13 } },
    },
  };
}
