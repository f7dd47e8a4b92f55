import { JupyterFrontEnd } from '@jupyterlab/application';
import { PathExt } from '@jupyterlab/coreutils';
import { NotebookActions, NotebookPanel } from '@jupyterlab/notebook';

import { shipped } from './shipped';

const NOTEBOOK = 'Workbench.ipynb';
const TUTORIALS = 'ensemble-tutorials';

async function holds(app: JupyterFrontEnd, folder: string, name: string): Promise<boolean> {
  const listing = await app.serviceManager.contents.get(folder);
  return listing.content.some((item: { name: string }) => item.name === name);
}

async function open(app: JupyterFrontEnd, path: string): Promise<NotebookPanel> {
  const kernel = { name: 'python3' };
  const options = { path, factory: 'Notebook', kernel };
  const panel: NotebookPanel = await app.commands.execute('docmanager:open', options);
  await panel.context.ready;
  return panel;
}

/** Open the folder's workbench notebook, making it if need be. */
async function openOwn(app: JupyterFrontEnd, folder: string): Promise<NotebookPanel> {
  const { contents } = app.serviceManager;
  const path = PathExt.join(folder, NOTEBOOK);
  if (!(await holds(app, folder, NOTEBOOK))) {
    const made = await contents.newUntitled({ path: folder, type: 'notebook' });
    await contents.rename(made.path, path);
  }
  return open(app, path);
}

function insert(panel: NotebookPanel, at: number, source: string): void {
  const cell = { cell_type: 'code', source, metadata: { trusted: true } };
  panel.content.model!.sharedModel.insertCell(at, cell);
}

function select(panel: NotebookPanel, at: number): void {
  panel.content.deselectAll();
  panel.content.activeCellIndex = at;
}

/** Run the workbench in its own cell. No other cell of the notebook is run or changed. */
export async function openWorkbench(app: JupyterFrontEnd, folder: string, file = ''): Promise<void> {
  // A JSON string is a Python string too, so no file name can turn into code.
  const code = `from ensemble_widgets import Workbench\n\nWorkbench(${file && JSON.stringify(file)})`;
  const panel = await openOwn(app, folder);
  await panel.sessionContext.ready;
  const { cells } = panel.content.model!.sharedModel;
  const at = cells.findIndex(cell => cell.cell_type === 'code' && cell.getSource() === code);
  if (at < 0) {
    insert(panel, 0, code);
  }
  select(panel, Math.max(at, 0));
  await panel.context.save();
  await NotebookActions.run(panel.content, panel.sessionContext);
}

/** Open the user's copy of a tutorial. One that is there already is never replaced. */
export async function openTutorial(app: JupyterFrontEnd, file: string): Promise<void> {
  const { contents } = app.serviceManager;
  const path = PathExt.join(TUTORIALS, file);
  if (!(await holds(app, '', TUTORIALS))) {
    await contents.save(TUTORIALS, { type: 'directory' });
  }
  if (!(await holds(app, TUTORIALS, file))) {
    const content = await shipped(`notebooks/${file}`);
    await contents.save(path, { type: 'notebook', format: 'json', content });
  }
  await open(app, path);
}

/** Add a cell under the one in hand, and leave it to the user to run. */
export async function insertExample(
  app: JupyterFrontEnd,
  current: NotebookPanel | null,
  code: string
): Promise<void> {
  const panel = current ?? (await openOwn(app, ''));
  const at = panel.content.activeCellIndex + 1;
  insert(panel, at, code);
  select(panel, at);
  app.shell.activateById(panel.id);
  await panel.content.scrollToItem(at);
}
