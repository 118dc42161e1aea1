// Tell the page how much of Python has arrived, and which file has failed.
const PART_OF_PYTHON = /\/static\/(pyodide|pypi)\//;

export function reportFailure(name) {
  postMessage({ failedFile: name });
}

export function reportDownloads(total) {
  const plainFetch = fetch;
  let loaded = 0;

  async function count(response) {
    const reader = response.body.getReader();
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      loaded += part.value.length;
      postMessage({ loaded, total });
    }
  }

  self.fetch = async (resource, options) => {
    const address = String(resource.url ?? resource);
    if (!PART_OF_PYTHON.test(address)) return plainFetch(resource, options);
    const name = new URL(address, location).pathname.split("/").pop().replace(/-.*\.whl$/, "");
    // With `integrity`, nothing is seen until all has arrived. A wheel has checksums of its own.
    // A stale list of packages would name a wheel that a new version of the site has replaced.
    const cache = name.endsWith(".json") ? "no-cache" : "default";
    try {
      const response = await plainFetch(resource, { ...options, integrity: "", cache });
      if (response.ok) count(response.clone()).catch(() => reportFailure(name));
      else reportFailure(name);
      return response;
    } catch (error) {
      reportFailure(name);
      throw error;
    }
  };
}
