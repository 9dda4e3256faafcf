/** Making one upload of the files that an entrant chose. */

import { downloadZip } from "../../vendor/client-zip.js";

/** The server's `UPLOAD_BYTES`. */
export const UPLOAD_MIB = 8;
/** A worker would leave these out too. Hidden files may hold keys, so they must not even be sent. */
const CLUTTER = /(^|\/)(\.|__pycache__\/)/;
const VIRTUAL_ENVIRONMENT = "/pyvenv.cfg";

/**
 * A single script or zip goes as it is, and anything else as a zip.
 * @param {File[]} chosen
 */
export async function pack(chosen) {
  const folder = chosen[0].webkitRelativePath.split("/")[0];
  const isOneFile = chosen.length === 1 && !folder && chosen[0].name !== "run";
  const name = isOneFile ? chosen[0].name : `${folder.replace(/^\.+/, "") || "bot"}.zip`;
  const files = isOneFile ? chosen : withoutClutter(chosen);
  if (files.length === 0) throw new Error("there are only hidden files in what you chose");
  if (files.reduce((size, file) => size + file.size, 0) > UPLOAD_MIB * 2 ** 20) {
    const advice = isOneFile ? "" : "; leave out what the bot doesn't need, or compress it as a zip";
    throw new Error(`that is over the limit of ${UPLOAD_MIB} MiB${advice}`);
  }
  const zip = () => downloadZip(files.map((file) => ({ input: file, name: pathOf(file) })));
  const content = await (isOneFile ? chosen[0] : zip()).arrayBuffer().catch(() => {
    throw new Error("a file has changed or moved since you chose it; choose it again");
  });
  return new File([content], name);
}

/**
 * Within the chosen folder.
 * @param {File} file
 */
const pathOf = (file) => file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name;

/** @param {File[]} files */
function withoutClutter(files) {
  const environments = files
    .map(pathOf)
    .filter((path) => path.endsWith(VIRTUAL_ENVIRONMENT))
    .map((path) => path.slice(0, path.lastIndexOf("/") + 1));
  const isKept = (/** @type {string} */ path) =>
    !CLUTTER.test(path) && !environments.some((folder) => path.startsWith(folder));
  return files.filter((file) => isKept(pathOf(file)));
}
