import MarkdownIt from "markdown-it";

// Links, images and entities stay as the model wrote them: nothing in a reply can be followed or fetched.
const parser = new MarkdownIt({ html: false, breaks: true }).disable([
  "link",
  "image",
  "autolink",
  "reference",
  "entity",
]);

export const renderMarkdown = (text: string): string => parser.render(text);
