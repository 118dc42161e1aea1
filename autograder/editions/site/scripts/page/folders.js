// For each folder that a learner makes, JupyterLite asks the host what else is in it. The site's
// own files are in no folder, so the host could only answer with an error.
const LIST_OF_A_FOLDER = /\/api\/contents\/.+\/all\.json$/;

export function answerForFolders() {
  const plainFetch = fetch;
  window.fetch = async (resource, options) =>
    LIST_OF_A_FOLDER.test(resource) ? Response.json({ content: [] }) : plainFetch(resource, options);
}
