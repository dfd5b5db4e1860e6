import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartConfiguration,
  LinearScale,
  type Plugin,
} from "chart.js";
import { whole } from "../format";
import { ChartCanvas, themeColor } from "./ChartCanvas";

Chart.register(BarController, BarElement, CategoryScale, LinearScale);

interface Props {
  columns: { label: string; value: number; /** A CSS variable. */ color: string }[];
  /** The top of the scale; by default, the highest value. */
  max?: number;
  onChoose: (index: number) => void;
}

const valuesOnTop: Plugin<"bar"> = {
  id: "values",
  afterDatasetsDraw(chart) {
    const { ctx, data } = chart;
    Object.assign(ctx, { fillStyle: themeColor("--ink"), textAlign: "center", textBaseline: "bottom" });
    ctx.font = `600 13px ${Chart.defaults.font.family}`;
    for (const [index, { x, y }] of chart.getDatasetMeta(0).data.entries())
      ctx.fillText(whole(Math.round(Number(data.datasets[0]?.data[index]))), x, y - 3);
  },
};

/** Columns from 0 that share the width equally, with no axis: the caller sets their labels under them. */
export function ColumnChart({ columns, max, onChoose }: Props) {
  const configure = (): ChartConfiguration<"bar", number[]> => ({
    type: "bar",
    data: {
      labels: columns.map(({ label }) => label),
      datasets: [
        {
          data: columns.map(({ value }) => value),
          backgroundColor: columns.map(({ color }) => themeColor(color)),
          maxBarThickness: 44,
          minBarLength: 2,
          borderRadius: 2,
        },
      ],
    },
    options: {
      layout: { padding: { top: 20 } },
      interaction: { mode: "index", intersect: false },
      scales: { x: { display: false }, y: { display: false, min: 0, max } },
      onClick: (_, [column]) => column && onChoose(column.index),
      plugins: { legend: { display: false }, tooltip: { enabled: false } },
    },
    plugins: [valuesOnTop],
  });
  const label = columns.map(({ label, value }) => `${label}: ${Math.round(value)}`).join(". ");
  return <ChartCanvas configure={configure} label={label} height={120} />;
}
