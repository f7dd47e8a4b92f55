import { JupyterFrontEnd } from '@jupyterlab/application';
import { PathExt } from '@jupyterlab/coreutils';
import { NotebookPanel } from '@jupyterlab/notebook';

import { KERNEL, TUTORIALS } from './names';
import { shipped } from './shipped';

const EXAMPLES = 'Examples.ipynb';

async function holds(app: JupyterFrontEnd, folder: string, name: string): Promise<boolean> {
  const listing = await app.serviceManager.contents.get(folder);
  return listing.content.some((item: { name: string }) => item.name === name);
}

export async function openNotebook(app: JupyterFrontEnd, path: string): Promise<NotebookPanel> {
  const panel: NotebookPanel = await app.commands.execute('docmanager:open', {
    path,
    factory: 'Notebook'
  });
  await panel.context.ready;
  return panel;
}

async function openExamples(app: JupyterFrontEnd): Promise<NotebookPanel> {
  const { contents } = app.serviceManager;
  if (!(await holds(app, '', EXAMPLES))) {
    const metadata = { kernelspec: { name: KERNEL, display_name: 'Python 3' } };
    const content = { cells: [], metadata, nbformat: 4, nbformat_minor: 5 };
    await contents.save(EXAMPLES, { type: 'notebook', format: 'json', content });
  }
  return openNotebook(app, EXAMPLES);
}

/** Open the user's copy of a tutorial. One that is there already is never replaced. */
export async function openTutorial(app: JupyterFrontEnd, file: string): Promise<void> {
  const { contents } = app.serviceManager;
  const path = PathExt.join(TUTORIALS, file);
  if (!(await holds(app, '', TUTORIALS))) {
    await contents.save(TUTORIALS, { type: 'directory' });
  }
  if (!(await holds(app, TUTORIALS, file))) {
    const content = await (await shipped(`notebooks/${file}`)).json();
    await contents.save(path, { type: 'notebook', format: 'json', content });
  }
  await openNotebook(app, path);
}

/** Add a cell under the one in hand, and leave it to the user to run. */
export async function insertExample(
  app: JupyterFrontEnd,
  current: NotebookPanel | null,
  code: string
): Promise<void> {
  const panel = current ?? (await openExamples(app));
  const at = panel.content.activeCellIndex + 1;
  const cell = { cell_type: 'code', source: code, metadata: { trusted: true } };
  panel.content.model!.sharedModel.insertCell(at, cell);
  panel.content.deselectAll();
  panel.content.activeCellIndex = at;
  app.shell.activateById(panel.id);
  await panel.content.scrollToItem(at);
}

/** A tutorial links to `../docs`, which is not beside the user's copy of it. */
export function redirectManualLinks(panel: NotebookPanel, openManual: (link: string) => void): void {
  const redirect = (event: MouseEvent) => {
    const href = (event.target as HTMLElement).closest('a')?.href ?? '';
    const [, page, section = ''] = href.match(/\/(docs\/[\w-]+\.md)(?:\?[^#]*)?(#.*)?$/) ?? [];
    if (page && PathExt.dirname(panel.context.localPath) === TUTORIALS) {
      event.preventDefault();
      event.stopPropagation();
      openManual(page + section);
    }
  };
  panel.node.addEventListener('click', redirect, true);
}
