import { CategoryScale, Chart, type ChartConfiguration, LinearScale, Tooltip } from "chart.js";
import {
  BarWithErrorBar,
  BarWithErrorBarsController,
  type IErrorBarXDataPoint,
} from "chartjs-chart-error-bars";
import { points, range } from "../format";
import { ChartCanvas, themeColor } from "./ChartCanvas";
import { pointScales } from "./scales";

Chart.register(BarWithErrorBarsController, BarWithErrorBar, CategoryScale, LinearScale, Tooltip);

export interface Interval {
  label: string;
  value: number;
  low: number;
  high: number;
  /** A CSS variable. */
  color: string;
}

const inWords = ({ value, low, high }: Interval) => `${points(value)} (95% interval ${range(low, high)})`;

/** Horizontal bars in points, each with its interval. The axis always holds 0 and 100. */
export function IntervalChart({ intervals, axis }: { intervals: Interval[]; axis: string }) {
  const configure = (): ChartConfiguration<"barWithErrorBars", IErrorBarXDataPoint[]> => {
    const ink = themeColor("--ink");
    const lowest = Math.min(0, ...intervals.map(({ low }) => Math.round(low)));
    return {
      type: "barWithErrorBars",
      data: {
        labels: intervals.map(({ label }) => label),
        datasets: [
          {
            data: intervals.map(({ value, low, high }) => ({ x: value, xMin: low, xMax: high })),
            backgroundColor: intervals.map(({ color }) => themeColor(color)),
            maxBarThickness: 22,
            borderRadius: 2,
            errorBarColor: ink,
            errorBarLineWidth: 1.5,
            errorBarWhiskerColor: ink,
            errorBarWhiskerLineWidth: 1.5,
            errorBarWhiskerRatio: 0.45,
          },
        ],
      },
      options: {
        indexAxis: "y",
        scales: pointScales(axis, lowest),
        plugins: {
          legend: { display: false },
          tooltip: {
            displayColors: false,
            callbacks: { label: ({ dataIndex }) => intervals.slice(dataIndex, dataIndex + 1).map(inWords) },
          },
        },
      },
    };
  };
  const label = intervals.map((interval) => `${interval.label}: ${inWords(interval)}`).join(". ");
  return <ChartCanvas configure={configure} label={label} height={56 + 36 * intervals.length} />;
}
