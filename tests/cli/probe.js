// Looks at the lab's pages as a reader would. Each is in an iframe of this document, whose body ends up as JSON.
/* global document, window, NodeFilter */

const all = (page, selector) => [...page.querySelectorAll(selector)];

/** Each line of visible text, with its box and its element. */
function linesIn(page) {
  const lines = [];
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const range = page.createRange();
    range.selectNodeContents(node);
    if (node.data.trim() && node.parentElement.checkVisibility() && !node.parentElement.closest('.state, title')) {
      lines.push(...[...range.getClientRects()].map((box) => ({box, node, element: node.parentElement})));
    }
  }
  return lines;
}

/** Only a diagram or a table may be wider than the window. */
function isClipped({box, element}, page) {
  const frame = element.closest('.say, td, th, .heads b, .run, .scroll > svg')?.getBoundingClientRect();
  const right = element.closest('.run:has(input), .scroll') ? Infinity : page.documentElement.clientWidth;
  return box.left < Math.max(frame?.left ?? 0, 0) - 1 || box.right > Math.min(frame?.right ?? right, right) + 1;
}

/** The boxes of neighbouring lines share a pixel or two. */
const overlap = (one, other) => Math.min(one.right, other.right) - Math.max(one.left, other.left) > 1 &&
    Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > 3;

/** Whether a word of ordinary length lies on two lines. */
function breaksWord(node, page) {
  const range = page.createRange();
  return [...node.data.matchAll(/\b[a-z]{2,12}\b/gi)].some((word) => {
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return range.getClientRects().length > 1;
  });
}

function flawsOf(page) {
  const lines = linesIn(page);
  return lines.flatMap((line, index) => [
    ...isClipped(line, page) ? [`clipped: ${line.node.data}`] : [],
    ...breaksWord(line.node, page) ? [`broken word: ${line.node.data}`] : [],
    ...line.node.data.includes('`') && !line.element.matches('pre') ? [`backquote: ${line.node.data}`] : [],
    ...parseFloat(page.defaultView.getComputedStyle(line.element).fontSize) < 11 ? [`tiny: ${line.node.data}`] : [],
    ...lines.slice(0, index).filter((other) => other.node !== line.node && overlap(other.box, line.box))
        .map((other) => `overlapping: ${other.node.data} and ${line.node.data}`),
  ]);
}

/** An arrow key does this to the next radio button: it gives it the focus, scrolls to it and checks it. */
function stepTo(row, page) {
  const button = row.querySelector('input');
  button.focus({preventScroll: true});
  button.scrollIntoView({block: 'nearest', inline: 'nearest'});
  button.click();
  const text = button.parentElement;
  const box = text.getBoundingClientRect();
  const corners = [[box.left + 4, box.top + 4], [box.right - 4, box.bottom - 4]];
  return {
    sort: row.classList[1],
    lane: [...all(row, '.who'), ...all(page, '.heads b')].find((each) => each.checkVisibility() &&
        (each.matches('.who') || each.getBoundingClientRect().right > box.left + box.width / 2))?.textContent,
    text: text.textContent,
    time: row.querySelector('time').textContent,
    in_view: corners.every(([x, y]) => text.contains(page.elementFromPoint(x, y))),
    panel: all(page, '.state').filter((each) => each.checkVisibility()).flatMap((each) => all(each, 'span'))
        .map((line) => `${line.parentElement.firstChild.textContent}, ${line.textContent}`),
  };
}

function dimmedByFollowing(button, page) {
  button.click();
  return all(page, '.say').filter((each) => page.defaultView.getComputedStyle(each).opacity < 1)
      .map((each) => each.textContent);
}

window.addEventListener('load', () => {
  const seen = all(document, 'iframe').map(({contentDocument: page}) => ({
    flaws: flawsOf(page),
    rows: all(page, '.row:has(input)').map((row) => stepTo(row, page)),
    dimmed: all(page, '.follow input[id]').map((button) => dimmedByFollowing(button, page)),
  }));
  // The text of a script is dumped with no escaping.
  document.body.innerHTML = '<script type="application/json"></script>';
  document.body.firstChild.textContent = `\n${JSON.stringify(seen)}\n`;
});
