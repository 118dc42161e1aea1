// The one file that holds all of a learner's work. docs/architecture.md describes its format.
const KIND = "batchlab work";
const FORMAT = 1;
const FIELDS = ["path", "type", "format", "mimetype", "size", "created", "last_modified", "content"];

const fieldsOf = (file) => Object.fromEntries(FIELDS.map((name) => [name, file[name]]));

function attempt(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

/** What a stored file holds as JSON, or null. Python stores text as base64 at times. */
export function jsonIn({ format, content }) {
  const bytes = () => Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
  if (format === "json") return content;
  return attempt(() => JSON.parse(format === "text" ? content : new TextDecoder().decode(bytes())));
}

function isWhole(file) {
  const { path, type, format, content } = file ?? {};
  if (typeof path !== "string" || path.split("/").some((part) => /^\.{0,2}$/.test(part))) return false;
  if (!["file", "notebook"].includes(type)) return type === "directory";
  if (format === "base64") return typeof content === "string" && attempt(() => atob(content)) !== null;
  if (format === "text") return typeof content === "string";
  if (format !== "json" || content === undefined) return false;
  return type === "file" || content === "" || Array.isArray(content?.cells);
}

export function write(files) {
  return JSON.stringify({ kind: KIND, format: FORMAT, files: files.map(fieldsOf) });
}

/** The files in a work file. The error for any other text completes a sentence about its name. */
export function read(text) {
  const work = attempt(() => JSON.parse(text));
  const damaged = new Error("is damaged. Save your work again in the browser where you did it.");
  if (Array.isArray(work?.cells)) {
    throw new Error("is one notebook. To add it, open “your files” and choose Upload.");
  }
  if (work?.kind !== KIND) {
    if (text.slice(0, 100).includes(KIND)) throw damaged;
    throw new Error("is not a file that “Save all my work” made. Look for batchlab-work.json.");
  }
  if (work.format > FORMAT) {
    throw new Error("comes from a newer version of this site. Load it on the site that saved it.");
  }
  if (work.format !== FORMAT || !Array.isArray(work.files) || !work.files.every(isWhole)) throw damaged;
  if (new Set(work.files.map((file) => file.path)).size < work.files.length) throw damaged;
  return work.files.map(fieldsOf);
}
