import { basename } from "node:path";
import type { FrameLocator, Page } from "playwright-core";

/** The editor as a user handles it. Every selector of VS Code's own lives here. */
export class Editor {
  readonly report: ReportPage;

  constructor(readonly page: Page) {
    this.report = new ReportPage(page.frameLocator("iframe.webview:visible").frameLocator("#active-frame"));
  }

  /** It is shown in the same frame as a report, and has the same banner, verdict and sides. */
  get dashboard() {
    return this.report;
  }

  get statusBar() {
    return this.page.locator(".statusbar");
  }

  notification(text: string | RegExp) {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  choice(text: string | RegExp) {
    return this.page.locator(".quick-input-list .monaco-list-row:visible", { hasText: text }).first();
  }

  treeItem(view: "Task Files" | "Runs" | "Fine-tunes", text: string | RegExp) {
    return this.page.getByRole("tree", { name: view }).getByRole("treeitem").filter({ hasText: text });
  }

  lens(text: string) {
    return this.page.locator(".codelens-decoration a:visible", { hasText: text });
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  tab(text: string) {
    return this.page.locator(".tabs-container .tab", { hasText: text });
  }

  get errorSquiggles() {
    return this.page.locator(".monaco-editor .squiggly-error");
  }

  async openSidebar() {
    await this.page.locator(".activitybar").getByRole("tab", { name: "Unlost" }).click();
  }

  async command(title: string) {
    await this.page.locator(".command-center-center").click();
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await this.choice(title).click();
  }

  /** Fills in the input box that has this title. */
  async answer(title: string, text: string) {
    await this.page.locator(".quick-input-title:visible", { hasText: title }).waitFor();
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  /** In the dialog that asks where to save, names a file that exists and agrees to replace it. */
  async saveOver(path: string) {
    // The dialog fills in its own proposal once it has listed a folder.
    await this.choice("..").waitFor();
    await this.page.locator(".quick-input-box input").fill(path);
    await this.choice(basename(path)).waitFor();
    await this.button("OK").click();
    await this.page.locator(".quick-input-widget").getByText("already exists").waitFor();
    await this.button("OK").click();
  }

  async openTaskFile(name: string) {
    await this.treeItem("Task Files", name).click();
    await this.lens("Run this task").first().waitFor();
  }

  async contextMenu(item: ReturnType<Editor["treeItem"]>, entry: string) {
    await item.click({ button: "right" });
    await this.page.getByRole("menuitem", { name: entry }).hover();
    await this.page.keyboard.press("Enter");
  }

  async appendLine(text: string) {
    await this.page.locator(".monaco-editor .view-line").last().click();
    await this.page.keyboard.insertText(text);
  }

  runActiveFile() {
    return this.page.locator(".editor-actions").getByRole("button", { name: "Run Tasks" }).click();
  }

  /** On the page that Manage Trust opens. */
  async trustWorkspace() {
    await this.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await this.statusBar.getByText("Restricted Mode").waitFor({ state: "detached" });
    // Newer editors show the page as a modal, and a click outside closes it.
    await this.page.mouse.click(20, 500);
  }

  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  closeTabs() {
    return this.command("View: Close All Editors");
  }
}

export class ReportPage {
  constructor(readonly frame: FrameLocator) {}

  get verdict() {
    return this.frame.locator(".verdict");
  }

  get banner() {
    return this.frame.getByRole("region", { name: "Status" });
  }

  get taskTable() {
    return this.frame.getByRole("grid", { name: "Tasks" });
  }

  get taskRows() {
    return this.taskTable.getByRole("rowgroup").getByRole("row");
  }

  get writing() {
    return this.frame.locator("[aria-busy=true] .text");
  }

  button(name: string | RegExp) {
    return this.frame.getByRole("button", { name });
  }

  side(title: string) {
    return this.frame.getByRole("region", { name: title, exact: true });
  }

  messages(title: string, speaker: "user" | "assistant") {
    return this.side(title).locator(`.message.${speaker} .text`);
  }

  /** Waits until the run has ended with nothing left to do. */
  async finished() {
    await this.frame.locator(".verdict, .sides").waitFor({ timeout: 60_000 });
    await this.banner.waitFor({ state: "detached", timeout: 60_000 });
  }
}
