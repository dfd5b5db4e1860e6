import { BoxAndWiskers, BoxPlotController, type BoxPlotDataPoint } from "@sgratzl/chartjs-chart-boxplot";
import { CategoryScale, Chart, type ChartConfiguration, LinearScale, Tooltip } from "chart.js";
import { points } from "../format";
import { ChartCanvas, themeColor } from "./ChartCanvas";
import { pointScales } from "./scales";

Chart.register(BoxPlotController, BoxAndWiskers, CategoryScale, LinearScale, Tooltip);

export interface Box {
  label: string;
  /** A whisker's end, the three quartiles, and the other end. */
  percentiles: [number, number, number, number, number];
  mean: number;
  /** A CSS variable. */
  color: string;
}

const inWords = ({ percentiles: [low, , , , high], mean }: Box) =>
  `score ${points(mean)}, aptitude ${points(high)}, unreliability ${points(high - low)}`;

export function BoxChart({ boxes, axis }: { boxes: Box[]; axis: string }) {
  const configure = (): ChartConfiguration<"boxplot", BoxPlotDataPoint[]> => {
    const ink = themeColor("--ink");
    return {
      type: "boxplot",
      data: {
        labels: boxes.map(({ label }) => label),
        datasets: [
          {
            data: boxes.map(({ percentiles: [min, q1, median, q3, max], mean }) => ({
              min,
              q1,
              median,
              q3,
              max,
              mean,
            })),
            backgroundColor: boxes.map(({ color }) => themeColor(color)),
            borderColor: ink,
            borderWidth: 1.5,
            maxBarThickness: 22,
            meanRadius: 4,
            meanBackgroundColor: themeColor("--paper"),
            meanBorderColor: ink,
            clip: false,
          },
        ],
      },
      options: {
        indexAxis: "y",
        scales: pointScales(axis),
        plugins: {
          legend: { display: false },
          tooltip: {
            displayColors: false,
            callbacks: { label: ({ dataIndex }) => boxes.slice(dataIndex, dataIndex + 1).map(inWords) },
          },
        },
      },
    };
  };
  const label = boxes.map((box) => `${box.label}: ${inWords(box)}`).join(". ");
  return <ChartCanvas configure={configure} label={label} height={56 + 36 * boxes.length} />;
}
