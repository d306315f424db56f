// Start-up. site/assets.py joins the scripts into one, since modules fail on file://, and ends it with `start()`.

function start() {
  document.documentElement.classList.add("js");
  setUpScheme();
  if (document.querySelector("script[data-file]")) {
    new SingleFile().start();
    return;
  }
  const explorer = setUpPage(folderHost);
  addEventListener("hashchange", () => followFragment(folderHost, explorer));
}

/**
 * @param {Host} host
 * @returns {Explorer | null} The page's explorer, if it has one.
 */
function setUpPage(host) {
  setUpTables();
  const root = document.getElementById("explorer");
  const explorer = root && new Explorer(root, host);
  setUpFolds(host);
  followFragment(host, explorer);
  return explorer;
}

/**
 * A fragment names a section, or holds the explorer's state.
 * @param {Host} host
 * @param {Explorer | null} explorer
 */
function followFragment(host, explorer) {
  const fragment = host.fragment();
  const section = fragment ? document.getElementById(fragment) : null;
  const forExplorer = explorer && fragment.includes("=");
  const leadsNowhere = fragment && !section && !forExplorer;
  showNotice(leadsNowhere ? `This page has nothing at #${fragment}.` : "");
  explorer?.open(forExplorer ? fragment : "");
  section?.scrollIntoView();
}
