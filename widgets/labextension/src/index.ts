import { ILabShell, JupyterFrontEnd, JupyterFrontEndPlugin } from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { PathExt } from '@jupyterlab/coreutils';
import { IFileBrowserFactory } from '@jupyterlab/filebrowser';
import { ILauncher } from '@jupyterlab/launcher';
import { INotebookTracker } from '@jupyterlab/notebook';

import { icon } from './icon';
import { insertExample, openTutorial, openWorkbench } from './notebooks';
import { IContents, shipped } from './shipped';
import { sidebar } from './sidebar';

const NAME = 'Ensemble Workbench';
const OPEN = 'ensemble-workbench:open';
const OPEN_FILE = 'ensemble-workbench:open-file';
const TUTORIAL = 'ensemble-workbench:tutorial';
const EXAMPLE = 'ensemble-workbench:example';
const CATALOGUE = 'ensemble-workbench:catalogue';
const TABLE = /\.(csv|tsv|data|arff|parquet|xlsx|xlsm|xls|ods)$/i;

// The command line puts its file here, or "." for none. Read before the router rewrites the address.
const requested = new URLSearchParams(window.location.search).get('workbench');

async function activate(
  app: JupyterFrontEnd,
  notebooks: INotebookTracker,
  launcher: ILauncher | null,
  palette: ICommandPalette | null,
  browsers: IFileBrowserFactory | null,
  shell: ILabShell | null
): Promise<void> {
  const { commands } = app;
  const { tutorials, methods } = await shipped<IContents>('data/sidebar.json');
  const method = (id: unknown) => methods.find(one => one.id === id);
  const tutorial = (file: unknown) => tutorials.find(one => one.file === file);
  const selected = () => browsers?.tracker.currentWidget?.selectedItems().next().value?.path ?? '';
  const start = (folder: string, file = '') => {
    shell?.collapseLeft(); // the workbench needs the width
    return openWorkbench(app, folder, file);
  };

  commands.addCommand(OPEN, {
    label: args => (args.isPalette ? `Open ${NAME}` : NAME),
    caption: 'Build and compare classifier ensembles',
    icon: args => (args.isPalette ? undefined : icon),
    execute: args => start(String(args.cwd ?? ''))
  });
  commands.addCommand(OPEN_FILE, {
    label: `Open With ${NAME}`,
    icon,
    isVisible: () => TABLE.test(selected()),
    execute: () => start(PathExt.dirname(selected()), PathExt.basename(selected()))
  });
  commands.addCommand(TUTORIAL, {
    label: args => (args.file ? `Tutorial: ${tutorial(args.file)?.title}` : 'Ensemble Tutorials'),
    caption: 'A course on classifier ensembles',
    icon: args => (args.file ? undefined : icon),
    execute: args => {
      if (!args.file) {
        app.shell.activateById(CATALOGUE);
      }
      return openTutorial(app, (tutorial(args.file) ?? tutorials[0]).file);
    }
  });
  commands.addCommand(EXAMPLE, {
    label: args => `Insert Example: ${method(args.id)?.name}`,
    execute: args => insertExample(app, notebooks.currentWidget, method(args.id)!.code)
  });
  commands.addCommand(CATALOGUE, {
    label: 'Show the Method Catalogue',
    execute: () => app.shell.activateById(CATALOGUE)
  });

  const panel = sidebar(
    { tutorials, methods },
    {
      openWorkbench: () => void commands.execute(OPEN),
      openTutorial: file => void commands.execute(TUTORIAL, { file }),
      insertExample: id => void commands.execute(EXAMPLE, { id })
    }
  );
  panel.id = CATALOGUE;
  panel.title.icon = icon;
  panel.title.caption = NAME;
  app.shell.add(panel, 'left', { rank: 250 });

  const selector = '.jp-DirListing-item[data-isdir="false"]';
  app.contextMenu.addItem({ command: OPEN_FILE, selector, rank: 2.5 });
  launcher?.add({ command: OPEN, category: 'Notebook', rank: 10 });
  launcher?.add({ command: TUTORIAL, category: 'Notebook', rank: 11 });
  const items = [
    { command: OPEN, args: { isPalette: true } },
    { command: CATALOGUE },
    ...tutorials.map(({ file }) => ({ command: TUTORIAL, args: { file } })),
    ...methods.map(({ id }) => ({ command: EXAMPLE, args: { id } }))
  ];
  items.forEach(item => palette?.addItem({ ...item, category: NAME }));

  if (requested) {
    void app.restored.then(() => start('', requested === '.' ? '' : requested));
  }
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: 'ensemble-workbench:plugin',
  description: 'Opens Ensemble Workbench, its tutorials and its examples.',
  autoStart: true,
  requires: [INotebookTracker],
  optional: [ILauncher, ICommandPalette, IFileBrowserFactory, ILabShell],
  activate
};

export default plugin;
