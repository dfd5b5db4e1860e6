import type { ComponentType } from "preact";
import { ComparisonPage } from "./ComparisonPage";
import { FixPage } from "./FixPage";
import "./comparison.css";

export const comparisonPages: Record<string, ComponentType> = {
  "unlost.comparison": ComparisonPage,
  "unlost.fix": FixPage,
};
