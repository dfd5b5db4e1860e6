// Servers and libraries repeat keys in their errors, and errors end up in logs and folders.
import { unescape } from "node:querystring";

/** A shorter one may be a placeholder such as "x", which would garble every word that holds it. */
const SHORTEST_KEY = 8;

/** A user name without a password is a token. */
export const secretsIn = ({ username, password, searchParams }: URL): string[] => [
  unescape(password || username),
  password || username,
  ...searchParams.values(),
];

const spellingsOf = (secret: string): string[] => [
  secret,
  new URLSearchParams({ "": secret }).toString().slice(1),
  JSON.stringify(secret).slice(1, -1),
];

export function withoutSecrets(text: string, secrets: (string | undefined)[]): string {
  const spellings = secrets.flatMap((secret) => (secret?.trim() ? spellingsOf(secret.trim()) : []));
  // The longest first, since one may be part of another.
  return spellings
    .sort((a, b) => b.length - a.length)
    .reduce((rest, spelling) => {
      const literal = spelling.replace(/\W/g, "\\$&");
      const pattern = spelling.length < SHORTEST_KEY ? `(?<![a-z0-9])${literal}(?![a-z0-9])` : literal;
      return rest.replace(new RegExp(pattern, "gi"), "***");
    }, text);
}
