import {
  Chart,
  type ChartConfiguration,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  type Point,
  PointElement,
  Tooltip,
} from "chart.js";
import { ChartCanvas, themeColor } from "./ChartCanvas";

Chart.register(LineController, LineElement, PointElement, LinearScale, Filler, Legend, Tooltip);

export interface Series {
  label: string;
  /** A CSS variable. */
  color: string;
  points: Point[];
}

interface Props {
  series: Series[];
  steps: number;
  /** A range to compare with, drawn behind the lines. */
  band?: { label: string; low: number; high: number };
  max?: number;
}

/** Colour is never the only signal. */
const SHAPES = ["circle", "rectRot", "triangle"] as const;

const rounded = (value: number | null | undefined) => Number(value?.toPrecision(3));

/** Figures against training steps. The axis spans the whole job, so the lines grow into it. */
export function StepChart({ series, steps, band, max }: Props) {
  const shown = series.filter(({ points }) => points.length > 0);
  const configure = (): ChartConfiguration<"line", Point[]> => {
    const [muted, line] = [themeColor("--muted"), themeColor("--line")];
    const edge = (y: number) => ({
      data: [0, steps].map((x) => ({ x, y })),
      backgroundColor: line,
      borderWidth: 0,
      pointRadius: 0,
      pointHitRadius: 0,
      pointStyle: "rect" as const,
    });
    const lines = shown.map(({ label, color, points }, index) => ({
      label,
      data: points,
      borderColor: themeColor(color),
      backgroundColor: themeColor(color),
      borderWidth: 1.5,
      pointRadius: points.length > 60 ? 1 : 2.5,
      pointHitRadius: 8,
      clip: 6,
      pointStyle: SHAPES[index],
    }));
    const axis = { border: { display: false }, grid: { color: line } };
    return {
      type: "line",
      data: {
        datasets: [
          ...lines,
          ...(band ? [edge(band.low), { ...edge(band.high), label: band.label, fill: "-1" }] : []),
        ],
      },
      options: {
        scales: {
          x: {
            ...axis,
            type: "linear",
            min: 0,
            max: steps,
            grid: { display: false },
            ticks: { color: muted, precision: 0, maxRotation: 0 },
            title: { display: true, text: "Step", color: muted, padding: 0 },
          },
          y: { ...axis, beginAtZero: true, max, ticks: { color: muted, maxTicksLimit: 6 } },
        },
        plugins: {
          legend: {
            display: shown.length > 1 || band !== undefined,
            align: "end",
            labels: {
              color: themeColor("--ink"),
              usePointStyle: true,
              boxHeight: 7,
              filter: ({ text }) => Boolean(text),
            },
          },
          tooltip: {
            displayColors: false,
            callbacks: {
              title: ([item]) => `Step ${item?.parsed.x}`,
              label: ({ dataset, parsed }) => `${dataset.label}: ${rounded(parsed.y)}`,
            },
          },
        },
      },
    };
  };
  const label = shown
    .map(({ label, points }) => `${label}: from ${rounded(points[0]?.y)} to ${rounded(points.at(-1)?.y)}`)
    .join(". ");
  return (
    <ChartCanvas
      configure={configure}
      label={label || "No figures yet"}
      height={190}
      empty={shown.length === 0}
    />
  );
}
