/** Loading a page or a game's view on demand. */

/**
 * The module's default export, once the `stylesheet` that it may export has loaded.
 * @param {string} path Within the web folder.
 * @returns {Promise<import("preact").FunctionComponent<any>>}
 */
export async function loadComponent(path) {
  const module = await import(`../${path}`);
  await Promise.all([module.stylesheet ?? []].flat().map(addStylesheet));
  return module.default;
}

/** @param {URL} url */
function addStylesheet({ href }) {
  if ([...document.styleSheets].some((sheet) => sheet.href === href)) return;
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`${href} did not load`));
    document.head.append(
      Object.assign(document.createElement("link"), { rel: "stylesheet", href, onload, onerror }),
    );
  });
}
