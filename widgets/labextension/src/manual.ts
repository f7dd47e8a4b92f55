/** The manual's pages, which are installed beside this extension, rendered in a tab. */

import { PathExt } from '@jupyterlab/coreutils';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import { Panel, Widget } from '@lumino/widgets';

import { shipped, shippedUrl } from './shipped';

export const FRONT_PAGE = 'README.md';

export class Manual extends Panel {
  private readonly page;
  private readonly back = document.createElement('button');
  private readonly visited: string[] = [];

  constructor(
    rendermime: IRenderMimeRegistry,
    private readonly openTutorial: (file: string) => void
  ) {
    super();
    this.addClass('ew-manual');
    const bar = new Widget({ node: document.createElement('nav') });
    const contents = document.createElement('button');
    [this.back.textContent, contents.textContent] = ['Back', 'Contents'];
    this.back.onclick = () => void this.open(this.visited.splice(-2)[0]);
    contents.onclick = () => void this.open(`${FRONT_PAGE}#manual`);
    bar.node.append(this.back, contents);
    this.page = rendermime.createRenderer('text/markdown');
    this.page.node.addEventListener('click', event => this.follow(event));
    this.addWidget(bar);
    this.addWidget(this.page);
    this.render = source =>
      this.page.renderModel(rendermime.createModel({ data: { 'text/markdown': source } }));
  }

  private readonly render: (source: string) => Promise<void>;

  /** `link` is a path from the repository's root, with an optional #section. */
  async open(link: string): Promise<void> {
    const [path, section] = link.split('#');
    const source = await (await shipped(path)).text();
    const resolve = (target: string) => PathExt.join(PathExt.dirname(path), target);
    await this.render(
      source.replace(/(!\[[^\]]*\]\()([^)]+)/g, (_, start, to) => start + shippedUrl(resolve(to)))
    );
    this.visited.push(link);
    this.back.disabled = this.visited.length < 2;
    const headings = [...this.page.node.querySelectorAll('h1, h2, h3, h4')];
    this.page.node.scrollTop = 0;
    headings.find(heading => anchor(heading) === section)?.scrollIntoView();
  }

  private follow(event: MouseEvent): void {
    const href = (event.target as HTMLElement).closest('a')?.getAttribute('href');
    if (!href || /^[a-z]+:/.test(href)) {
      return;
    }
    event.preventDefault();
    const here = this.visited[this.visited.length - 1].split('#')[0];
    if (href.endsWith('.ipynb')) {
      this.openTutorial(PathExt.basename(href));
    } else {
      void this.open(href[0] === '#' ? here + href : PathExt.join(PathExt.dirname(here), href));
    }
  }
}

/** As GitHub names a section, which is how the pages link to each other. */
function anchor(heading: Element): string {
  return heading
    .textContent!.toLowerCase()
    .replace(/[^\p{L}\d _-]/gu, '')
    .replace(/ /g, '-');
}
