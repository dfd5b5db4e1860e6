import { fileURLToPath } from "node:url";
import { TextDocument } from "vscode-languageserver-textdocument";
import {
  type Connection,
  type Diagnostic,
  DiagnosticSeverity,
  TextDocuments,
} from "vscode-languageserver/node";
import { messageOf } from "../failure";
import { readTaskFile } from "../tasks/read";
import type { Problem } from "../tasks/task";

const TYPING_PAUSE_MS = 100;

export function publishDiagnostics(connection: Connection): void {
  const documents = new TextDocuments(TextDocument);
  documents.onDidChangeContent(({ document }) => {
    const { uri, version } = document;
    const isCurrent = () => documents.get(uri)?.version === version;
    const publish = async () => {
      const diagnostics = (await problemsOf(document)).map((problem) => asDiagnostic(document, problem));
      if (isCurrent()) await connection.sendDiagnostics({ uri, version, diagnostics });
    };
    setTimeout(() => isCurrent() && void publish(), TYPING_PAUSE_MS);
  });
  documents.onDidClose(({ document: { uri } }) => void connection.sendDiagnostics({ uri, diagnostics: [] }));
  documents.listen(connection);
}

async function problemsOf(document: TextDocument): Promise<Problem[]> {
  try {
    return (await readTaskFile(fileURLToPath(document.uri), document.getText())).problems;
  } catch (error) {
    return [{ line: 1, column: 1, severity: "error", message: messageOf(error) }];
  }
}

function asDiagnostic(document: TextDocument, { line, column, severity, message }: Problem): Diagnostic {
  const lineEnd = document.positionAt(document.offsetAt({ line: line - 1, character: Infinity }));
  return {
    range: { start: { line: line - 1, character: column - 1 }, end: lineEnd },
    severity: severity === "error" ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
    source: "unlost",
    message,
  };
}
