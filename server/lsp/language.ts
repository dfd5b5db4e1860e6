// Language features for the documents that the client sends, which are task files only.
import { fileURLToPath } from "node:url";
import { TextDocument } from "vscode-languageserver-textdocument";
import {
  CodeActionKind,
  type Connection,
  DidChangeConfigurationNotification,
  DidChangeWorkspaceFoldersNotification,
  type ServerCapabilities,
  type TextDocumentPositionParams,
  TextDocuments,
  TextDocumentSyncKind,
  type WorkspaceFolder,
} from "vscode-languageserver/node";
import { workspace } from "../confine";
import { complete } from "../language/completion";
import { diagnostics } from "../language/diagnostics";
import { quickFixes } from "../language/fixes";
import { hover } from "../language/hover";
import { links, outline } from "../language/navigation";
import { OpenFile, openFiles } from "../language/open-files";
import type { TaskDocument } from "../tasks/document";

const capabilities: ServerCapabilities = {
  textDocumentSync: TextDocumentSyncKind.Incremental,
  completionProvider: { triggerCharacters: ['"', "{"] },
  hoverProvider: true,
  documentSymbolProvider: { label: "Tasks" },
  documentLinkProvider: {},
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

const fileOf = (uri: string): OpenFile | undefined => openFiles.get(fileURLToPath(uri));

const onDocument =
  <Params extends { textDocument: { uri: string } }, Result>(
    answer: (document: TaskDocument, params: Params) => Result,
  ) =>
  (params: Params) => {
    const file = fileOf(params.textDocument.uri);
    return file && answer(file.document, params);
  };

const atPosition = <Result>(answer: (document: TaskDocument, offset: number) => Result) =>
  onDocument((document, { position }: TextDocumentPositionParams) =>
    answer(document, document.lines.offsetAt(position)),
  );

/** With no folder open there are none, since the working folder is then wherever the editor was started. */
function allow(folders: WorkspaceFolder[] | null | undefined): void {
  workspace.folders = (folders ?? []).flatMap(({ uri }) =>
    uri.startsWith("file:") ? fileURLToPath(uri) : [],
  );
  for (const file of openFiles.values()) file.lookAgain();
}

/** Keeps up with the folders from which the files that tasks name may be read. */
function followReach(connection: Connection): void {
  const section = "unlost.databases";
  const inherited = process.env.UNLOST_DATABASES ?? "";
  // Through the environment, the setting reaches every read in this process, and the jobs that it starts.
  const read = async () => {
    const folder = (await connection.workspace.getConfiguration(section)) as string | null;
    process.env.UNLOST_DATABASES = folder || inherited;
    for (const file of openFiles.values()) file.lookAgain();
  };
  connection.onDidChangeConfiguration(() => void read());
  connection.onInitialize(({ workspaceFolders }) => {
    allow(workspaceFolders);
    return { capabilities };
  });
  connection.onInitialized(() => {
    void connection.client.register(DidChangeConfigurationNotification.type, { section });
    connection.onNotification(
      DidChangeWorkspaceFoldersNotification.type,
      () => void connection.workspace.getWorkspaceFolders().then(allow),
    );
    void read();
  });
}

export function serveLanguage(connection: Connection): void {
  const publish = (uri: string) => {
    const file = fileOf(uri);
    void connection.sendDiagnostics({
      uri,
      version: file?.version,
      diagnostics: file ? diagnostics(file.document) : [],
    });
  };

  const documents = new TextDocuments(TextDocument);
  documents.onDidChangeContent(({ document }) => {
    const { uri, version } = document;
    const [path, text] = [fileURLToPath(uri), document.getText()];
    const file = openFiles.get(path);
    if (file) file.update(text, version);
    else openFiles.set(path, new OpenFile(path, text, version, () => publish(uri)));
    publish(uri);
  });
  documents.onDidClose(({ document: { uri } }) => {
    fileOf(uri)?.close();
    openFiles.delete(fileURLToPath(uri));
    publish(uri);
  });
  documents.listen(connection);

  followReach(connection);
  connection.onCompletion(atPosition(complete));
  connection.onHover(atPosition(hover));
  connection.onDocumentSymbol(onDocument(outline));
  connection.onDocumentLinks(onDocument(links));
  connection.onCodeAction(
    onDocument((document, { textDocument, range }) => quickFixes(document, textDocument.uri, range)),
  );
}
