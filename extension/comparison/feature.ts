import * as vscode from "vscode";
import type { Feature, Services } from "../feature";
import { onFileEvent } from "../workspace";
import { comparing } from "./compareCommands";
import { Efforts } from "./efforts";
import { fixing } from "./fixCommands";

export function comparison(services: Services): Feature {
  const files = new vscode.EventEmitter<vscode.Uri>();
  const shared = { ...services, efforts: new Efforts(), onDidChangeFile: files.event };
  const [compare, fix] = [comparing(shared), fixing(shared)];
  return {
    commands: { ...compare.commands, ...fix.commands },
    refresh: fix.refresh,
    disposables: [
      ...compare.disposables,
      ...fix.disposables,
      onFileEvent("**/.unlost/{runs,fixes}/**", (uri) => files.fire(uri)),
    ],
  };
}
