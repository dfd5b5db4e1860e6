import type { Editor } from "./editor";

/** The editor's own testing and problem views. */
export class Testing {
  constructor(private readonly editor: Editor) {}

  get gutterButtons() {
    return this.editor.page.locator(".monaco-editor .testing-run-glyph");
  }

  item(name: string) {
    return this.editor.page.locator(".test-explorer").getByRole("treeitem").filter({ hasText: name });
  }

  inState(name: string, state: string) {
    return this.item(name).locator(`.codicon-testing-${state}-icon`);
  }

  result(task: string) {
    return this.editor.page.locator(".part.panel").getByRole("treeitem").filter({ hasText: task }).first();
  }

  get diff() {
    return this.editor.page.locator(".monaco-diff-editor:visible").first();
  }

  problem(text: string | RegExp) {
    return this.editor.page.locator(".markers-panel .monaco-list-row", { hasText: text });
  }

  async openFile(name: string) {
    await this.editor.page.locator(".command-center-center").click();
    await this.editor.page.locator(".quick-input-box input").fill(name);
    await this.editor.choice(name).click();
    await this.editor.page.locator(`.monaco-editor.focused[data-uri$="${name}"]`).waitFor();
  }

  /** Or a word beside it, in the same JSON string. */
  async replaceWord(word: string, replacement: string) {
    await this.editor.page.locator(".view-line").getByText(word).dblclick();
    await this.editor.page.keyboard.type(replacement);
  }

  async selectLine(text: string) {
    await this.editor.page.locator(".view-line", { hasText: text }).click({ clickCount: 3 });
    await this.editor.statusBar.getByText("selected").waitFor();
  }
}
