// Where the learner last was. `root` leads to the front page, since one host may serve several sites.
const placeKey = (root) => "batchlab-place " + new URL(root, location).pathname;

function notePlace(root, place) {
  try {
    localStorage.setItem(placeKey(root), JSON.stringify(place));
  } catch {} // storage may be full or switched off
}

function lastPlace(root) {
  try {
    return JSON.parse(localStorage.getItem(placeKey(root)));
  } catch {
    return null;
  }
}
