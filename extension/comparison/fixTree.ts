import * as vscode from "vscode";
import type { FixListing } from "../../server/protocol";
import { unreadableItem } from "../folderItems";
import type { Listings } from "../listings";
import { shortModel, shortSource } from "../wording";
import type { Efforts } from "./efforts";

export type Readable = Exclude<FixListing, { unreadable: string }>;

const icons = { running: "sync~spin", elsewhere: "sync~spin", stopped: "debug-pause", finished: "lightbulb" };

function headline({ state, finding, winner }: Readable): string {
  const outcome = finding?.replaceAll("-", " ") ?? state;
  return finding && winner ? `${winner.name}, ${outcome}` : outcome;
}

function readableItem(search: Readable, efforts: Efforts): vscode.TreeItem {
  const { source, settings, created } = search.manifest;
  const step = efforts.step(search.folder);
  const state = step ? "running" : search.state === "running" ? "elsewhere" : search.state;
  const item = new vscode.TreeItem(shortSource(source));
  item.contextValue = state;
  item.iconPath = new vscode.ThemeIcon(icons[state]);
  item.description = `${step?.message ?? headline(search)} · ${shortModel(settings.model)}`;
  item.tooltip = [search.verdict, settings.model, new Date(created).toLocaleString()].join("\n");
  return item;
}

/** The Fixes view, which appears with the first search. */
export const fixTree = (searches: Listings<Readable>, efforts: Efforts): vscode.Disposable =>
  vscode.Disposable.from(
    searches.onDidChange(() =>
      vscode.commands.executeCommand("setContext", "unlost.hasFixes", searches.listings.length > 0),
    ),
    vscode.window.registerTreeDataProvider<FixListing>("unlost.fixes", {
      onDidChangeTreeData: searches.onDidChange,
      getChildren: () => searches.listings,
      getTreeItem(search) {
        const item = "unreadable" in search ? unreadableItem(search) : readableItem(search, efforts);
        item.id = search.folder;
        item.command = { command: "unlost.openFix", title: "Open", arguments: [{ folder: search.folder }] };
        return item;
      },
    }),
  );
