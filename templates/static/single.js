// A report in one file: pages, data and downloads come from embedded copies, and the fragment names the page.
tp.startSingleFile = () => {
  const files = new Map([...document.querySelectorAll("script[data-file]")].map((script) => [script.dataset.file, script]));
  const read = (path) => tp.inflate(files.get(path).textContent);
  const parse = () => location.hash.match(/^#page=([^&]*)&?(.*)/)?.slice(1) ?? ["", location.hash.slice(1)];
  const pathOf = (page) => (page ? `kernels/${page}.html` : "index.html");
  const hashOf = (page, fragment) => `#${[page && `page=${page}`, fragment].filter(Boolean).join("&")}`;
  let shown = "";

  tp.fragment = () => parse()[1];
  tp.setFragment = (fragment) => history.replaceState(null, "", hashOf(shown, fragment));
  tp.load = async (path) => {
    const script = await read(path).text();
    return JSON.parse(script.slice(script.indexOf("{"), script.lastIndexOf("}") + 1));
  };

  const route = async () => {
    const [page] = parse();
    if (!files.has(pathOf(page))) return tp.notice(`This report has no page ${page}.`);
    if (page === shown) return tp.followFragment();
    const loaded = new DOMParser().parseFromString(await read(pathOf(page)).text(), "text/html");
    if (page !== parse()[0]) return;
    shown = page;
    document.title = loaded.title;
    document.getElementById("page").replaceWith(loaded.getElementById("page"));
    scrollTo(0, 0);
    tp.setUpPage();
  };

  document.addEventListener("click", async (event) => {
    const href = event.target.closest("a[href]")?.getAttribute("href");
    const url = href && new URL(href, `report:/${pathOf(shown)}`);
    if (url?.protocol !== "report:" || !files.has(url.pathname.slice(1))) return;
    event.preventDefault();
    const [path, name] = [url.pathname.slice(1), url.pathname.split("/").at(-1)];
    if (path.endsWith(".html")) location.hash = hashOf(path === "index.html" ? "" : name.slice(0, -5), url.hash.slice(1));
    else tp.save(name, await read(path).blob());
  });
  addEventListener("hashchange", route);
  if (parse()[0]) route();
  else tp.setUpPage();
};
