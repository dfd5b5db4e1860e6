import type { FrameLocator } from "playwright-core";

/** The inspector as a user handles it. */
export class InspectorPage {
  constructor(readonly frame: Pick<FrameLocator, "locator" | "getByRole">) {}

  get rows() {
    return this.frame.getByRole("listbox", { name: "Chats" }).getByRole("option");
  }

  get title() {
    return this.frame.locator(".chat-heading h1");
  }

  get turns() {
    return this.frame.locator(".turn");
  }

  get annotations() {
    return this.frame.locator(".annotations li");
  }

  get conversation() {
    return this.region("Conversation");
  }

  region(name: string) {
    return this.frame.getByRole("region", { name, exact: true });
  }

  button(name: string | RegExp) {
    return this.frame.getByRole("button", { name });
  }

  field(name: string | RegExp) {
    return this.frame.getByRole("textbox", { name });
  }

  reply(turn: number) {
    return this.turns.filter({ has: this.frame.locator(`.message[aria-label="Reply ${turn}"]`) });
  }

  /** One key after another, as fast as they can be sent. */
  async press(...keys: string[]) {
    await this.conversation.focus();
    for (const key of keys) await this.conversation.page().keyboard.press(key);
  }

  /** Drags over a word of a reply with the mouse. */
  async select(turn: number, word: string) {
    const text = this.reply(turn).locator(".original .text");
    await text.scrollIntoViewIfNeeded();
    const { x, y, width } = await text.evaluate((element, wanted) => {
      const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      while (walker.nextNode() && !walker.currentNode.textContent?.includes(wanted));
      const range = new Range();
      const start = walker.currentNode.textContent!.indexOf(wanted);
      range.setStart(walker.currentNode, start);
      range.setEnd(walker.currentNode, start + wanted.length);
      const [inner, outer] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
      return { x: inner.x - outer.x, y: inner.y + inner.height / 2 - outer.y, width: inner.width };
    }, word);
    await text.dragTo(text, { sourcePosition: { x: x + 1, y }, targetPosition: { x: x + width - 1, y } });
  }
}
