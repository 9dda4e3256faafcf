/** Loading a page or a game's view on demand. */

/**
 * The module, once the `stylesheet` that it may export has loaded.
 * @param {string} url
 */
export async function loadModule(url) {
  const module = await import(url);
  await Promise.all([module.stylesheet ?? []].flat().map(addStylesheet));
  return module;
}

/**
 * @param {string} path Within the web folder.
 * @returns {Promise<import("preact").FunctionComponent<any>>}
 */
export const loadComponent = async (path) => (await loadModule(`/static/${path}`)).default;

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
