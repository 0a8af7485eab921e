// How counts, times and places are worded.

export const counted = (count, thing) => `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;

/** The server's errors are written to follow "error: ". */
export const sentence = (text) => text.replace(/^[a-z]+(?=[ ,])/, (word) => word[0].toUpperCase() + word.slice(1));

export const fileName = (source) => source.slice(source.lastIndexOf("/") + 1);

/** An upload's directory is the server's own affair. */
export const withoutUploads = (text) => text.replaceAll(/(?<!\S)\.uploads\/[^/\s]+\//g, "");

let uploaders = null;

/** `names` are by directory, or null for a caller who sees no one else's uploads. */
export const knowUploaders = (names) => (uploaders = names && { ...names, ".uploads/owner/": "you" });

/** An upload may have the name of one of the folder's own files, and must not pass for it. */
export function origin(source) {
  const directory = source.slice(0, source.lastIndexOf("/") + 1);
  return source.startsWith(".uploads/") && `Added by ${uploaders ? (uploaders[directory] ?? "a colleague") : "you"}`;
}

export const folderOf = (source) => origin(source) || source.slice(0, Math.max(source.lastIndexOf("/"), 0));

export function pageName(source, page) {
  return page && `${/\.pptx$/i.test(source) ? "slide" : "page"} ${page}`;
}

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

export function headingOf({ source, title, section }) {
  return (section || (fileName(source).startsWith(`${title}.`) ? "" : title)).replaceAll(" > ", " › ");
}

/** Where in its source a citation or a hit is. */
export const within = (thing) =>
  dotted(
    origin(thing.source),
    thing.version && `version ${thing.version}`,
    pageName(thing.source, thing.page),
    headingOf(thing),
  );

export function size(bytes) {
  if (bytes >= 1e6) return `${Number((bytes / 1e6).toFixed(1))} MB`;
  return bytes >= 1e3 ? `${Math.round(bytes / 1e3)} kB` : counted(bytes, "byte");
}

export const dateName = (time) => new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

export function dayName(date) {
  const midnight = (moment) => new Date(moment).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(Date.now()) - midnight(date)) / 86_400_000);
  if (days < 2) return days < 1 ? "Today" : "Yesterday";
  return days < 8 ? "Past week" : date.toLocaleDateString("en", { month: "long", year: "numeric" });
}
