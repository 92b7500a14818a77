/** Runs in the page. It searches the steps, and opens the one that a link leads to. It never writes markup. */
export const SCRIPT = String.raw`
const MOST_OPENED = 10;
const MOST_MARKED = 50;
const box = document.querySelector('.search input');
const steps = [...document.querySelectorAll('.step')];
const openAtFirst = new Set(document.querySelectorAll('.part[open]'));

function search() {
  const query = box.value.trim();
  const pattern = new RegExp(query.replace(/[^\w\s]/g, (sign) => '\\u' + sign.charCodeAt(0).toString(16).padStart(4, '0')), 'gi');
  const has = (element) => element.textContent.search(pattern) >= 0;
  const found = steps.filter((step) => !(step.hidden = query !== '' && !has(step)));
  document.querySelector('.search output').textContent = query && found.length + ' of ' + steps.length + ' steps';

  const marks = new Highlight();
  CSS.highlights.set('found', marks);
  for (const each of document.querySelectorAll('.step, .part')) each.open = openAtFirst.has(each);
  for (const [index, step] of query ? found.entries() : []) {
    step.open = index < MOST_OPENED;
    for (const part of step.querySelectorAll('.part')) part.open = has(part);
    const ranges = rangesIn(step, pattern);
    for (const range of ranges) marks.add(range);
    if (step.open) ranges.reverse().forEach(scrollToRange);
  }
}

function rangesIn(element, pattern) {
  const ranges = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const match of walker.currentNode.data.matchAll(pattern)) {
      const range = new Range();
      range.setStart(walker.currentNode, match.index);
      range.setEnd(walker.currentNode, match.index + match[0].length);
      if (ranges.push(range) === MOST_MARKED) return ranges;
    }
  }
  return ranges;
}

function scrollToRange(range) {
  const pre = range.startContainer.parentElement.closest('pre');
  if (pre) pre.scrollTop += range.getBoundingClientRect().top - pre.getBoundingClientRect().top - 48;
}

function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target?.matches('details')) return;
  target.hidden = false;
  for (let each = target; each; each = each.parentElement.closest('details')) each.open = true;
  target.scrollIntoView();
}

let timer;
box.addEventListener('input', () => {
  clearTimeout(timer);
  timer = setTimeout(search, 150);
});
addEventListener('click', ({ target }) => reveal(target.closest('a')?.hash ?? ''));
reveal(location.hash);
`;
