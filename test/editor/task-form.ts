import type { FrameLocator } from "playwright-core";
import type { Editor } from "./editor";

/** A task file's text, and its form. */
export class Authoring {
  constructor(private readonly editor: Editor) {}

  private get page() {
    return this.editor.page;
  }

  get form(): FrameLocator {
    return this.editor.report.frame;
  }

  get title() {
    return this.form.getByRole("heading", { level: 1 });
  }

  get warningSquiggles() {
    return this.page.locator(".monaco-editor .squiggly-warning");
  }

  field(name: string) {
    return this.form.getByRole("textbox", { name, exact: true });
  }

  shards() {
    return this.form
      .locator(".shard-list textarea")
      .evaluateAll((boxes) => boxes.map((box) => (box as HTMLTextAreaElement).value));
  }

  suggestion(label: string) {
    return this.page.locator(".suggest-widget.visible .monaco-list-row", { hasText: label }).first();
  }

  /** Lines and columns count from 1. */
  async goTo(line: number, column = 1) {
    await this.page.locator(".editor-instance .monaco-editor").first().click();
    await this.page.keyboard.press("Control+g");
    await this.page.locator(".quick-input-box input").fill(`:${line}:${column}`);
    await this.page.keyboard.press("Enter");
  }

  async quickFix(title: string) {
    await this.page.keyboard.press("Control+.");
    await this.page.locator(".action-widget .monaco-list-row", { hasText: title }).waitFor();
    await this.page.keyboard.press("Enter");
  }

  async openForm() {
    await this.page.locator(".editor-actions").getByRole("button", { name: "Edit Task in a Form" }).click();
    await this.title.waitFor();
  }
}
