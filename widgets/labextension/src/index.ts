import { ILayoutRestorer, JupyterFrontEnd, JupyterFrontEndPlugin } from '@jupyterlab/application';
import {
  ICommandPalette,
  MainAreaWidget,
  showErrorMessage,
  WidgetTracker
} from '@jupyterlab/apputils';
import { IFileBrowserFactory } from '@jupyterlab/filebrowser';
import { ILauncher } from '@jupyterlab/launcher';
import { IMainMenu } from '@jupyterlab/mainmenu';
import { INotebookTracker } from '@jupyterlab/notebook';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';

import { WorkbenchDocument, WorkbenchFactory } from './document';
import { experimentFor } from './experiments';
import { icon } from './icon';
import { FRONT_PAGE, Manual } from './manual';
import { NAME, SUFFIX } from './names';
import { insertExample, openNotebook, openTutorial, redirectManualLinks } from './notebooks';
import { keepPictures } from './pictures';
import { IContents, shipped } from './shipped';
import { sidebar } from './sidebar';

const OPEN = 'ensemble-workbench:open';
const OPEN_FILE = 'ensemble-workbench:open-file';
const RESTART = 'ensemble-workbench:restart-kernel';
const MANUAL = 'ensemble-workbench:manual';
const TUTORIAL = 'ensemble-workbench:tutorial';
const EXAMPLE = 'ensemble-workbench:example';
const CATALOGUE = 'ensemble-workbench:catalogue';
const TABLE = /\.(csv|tsv|txt|tab|dat|data|arff|parquet|pq|xls[xmb]?|ods)(\.(gz|bz2|xz|zip))?$/i;

const workbench: JupyterFrontEndPlugin<void> = {
  id: 'ensemble-workbench:workbench',
  description: 'Opens experiments, and tables, in the workbench.',
  autoStart: true,
  requires: [IRenderMimeRegistry],
  optional: [ILayoutRestorer, ILauncher, ICommandPalette, IFileBrowserFactory, IMainMenu],
  activate(
    app: JupyterFrontEnd,
    rendermime: IRenderMimeRegistry,
    restorer: ILayoutRestorer | null,
    launcher: ILauncher | null,
    palette: ICommandPalette | null,
    browsers: IFileBrowserFactory | null,
    menu: IMainMenu | null
  ) {
    const { commands, docRegistry } = app;
    const tracker = new WidgetTracker<WorkbenchDocument>({ namespace: 'ensemble-workbench' });
    const factory = new WorkbenchFactory(rendermime, path => void openNotebook(app, path));
    docRegistry.addFileType({
      name: SUFFIX,
      displayName: 'Ensemble experiment',
      extensions: [SUFFIX],
      mimeTypes: ['application/json'],
      icon
    });
    docRegistry.addWidgetFactory(factory);
    factory.widgetCreated.connect((_, widget) => {
      widget.title.icon = icon;
      widget.context.pathChanged.connect(() => void tracker.save(widget));
      void tracker.add(widget);
    });
    void restorer?.restore(tracker, {
      command: 'docmanager:open',
      args: widget => ({ path: widget.context.path, factory: NAME }),
      name: widget => widget.context.path
    });

    const browser = () => browsers?.tracker.currentWidget;
    const selected = () => browser()?.selectedItems().next().value?.path ?? '';
    const open = async (place: string) => {
      try {
        const path = await experimentFor(app.serviceManager.contents.localPath(place));
        void browser()?.model.refresh();
        return await commands.execute('docmanager:open', { path, factory: NAME });
      } catch (error) {
        return showErrorMessage(`${NAME} cannot open`, error as Error);
      }
    };
    commands.addCommand(OPEN, {
      label: args => (args.isPalette ? `Open ${NAME}` : NAME),
      caption: 'Build and compare classifier ensembles',
      icon: args => (args.isPalette ? undefined : icon),
      execute: args => open(String(args.cwd ?? browser()?.model.path ?? ''))
    });
    commands.addCommand(OPEN_FILE, {
      label: `Open With ${NAME}`,
      icon,
      isVisible: () => TABLE.test(selected()),
      execute: () => open(selected())
    });
    commands.addCommand(RESTART, {
      label: 'Restart Kernel',
      execute: () => tracker.currentWidget?.context.sessionContext.restartKernel()
    });

    const selector = '.jp-DirListing-item[data-isdir="false"]';
    app.contextMenu.addItem({ command: OPEN_FILE, selector, rank: 2.5 });
    launcher?.add({ command: OPEN, category: NAME, categoryRank: -1, rank: 1 });
    palette?.addItem({ command: OPEN, args: { isPalette: true }, category: NAME });
    menu?.kernelMenu.kernelUsers.restartKernel.add({
      id: RESTART,
      isEnabled: widget => tracker.has(widget)
    });
  }
};

const learning: JupyterFrontEndPlugin<void> = {
  id: 'ensemble-workbench:learning',
  description: 'Opens the manual, the tutorials and the examples of Ensemble Workbench.',
  autoStart: true,
  requires: [INotebookTracker, IRenderMimeRegistry],
  optional: [ILauncher, ICommandPalette, IMainMenu],
  async activate(
    app: JupyterFrontEnd,
    notebooks: INotebookTracker,
    rendermime: IRenderMimeRegistry,
    launcher: ILauncher | null,
    palette: ICommandPalette | null,
    menu: IMainMenu | null
  ) {
    const { commands, shell } = app;
    notebooks.widgetAdded.connect((_, panel) => {
      redirectManualLinks(panel, link => void commands.execute(MANUAL, { link }));
      void keepPictures(panel);
    });

    const { tutorials, methods }: IContents = await (await shipped('data/sidebar.json')).json();
    const method = (id: unknown) => methods.find(one => one.id === id);
    const tutorial = (file: unknown) => tutorials.find(one => one.file === file);
    const showTutorial = (file: string) => void commands.execute(TUTORIAL, { file });
    let manual: MainAreaWidget<Manual> | null = null;

    commands.addCommand(MANUAL, {
      label: args => (args.isLauncher ? 'Manual' : `${NAME} Manual`),
      icon: args => (args.isLauncher ? icon : undefined),
      execute: args => {
        if (!manual || manual.isDisposed) {
          manual = new MainAreaWidget({ content: new Manual(rendermime, showTutorial) });
          manual.id = MANUAL;
          Object.assign(manual.title, { label: 'Manual', icon, closable: true });
          shell.add(manual, 'main');
        }
        shell.activateById(MANUAL);
        return manual.content.open(String(args.link ?? FRONT_PAGE));
      }
    });
    commands.addCommand(TUTORIAL, {
      label: args => (args.file ? `Tutorial: ${tutorial(args.file)?.title}` : 'Ensemble Tutorials'),
      caption: 'A course on classifier ensembles',
      icon: args => (args.file ? undefined : icon),
      execute: args => {
        if (!args.file) {
          shell.activateById(CATALOGUE);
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
      execute: () => shell.activateById(CATALOGUE)
    });

    const panel = sidebar(
      { tutorials, methods },
      {
        openWorkbench: () => void commands.execute(OPEN),
        openManual: () => void commands.execute(MANUAL),
        openTutorial: showTutorial,
        insertExample: id => void commands.execute(EXAMPLE, { id })
      }
    );
    panel.id = CATALOGUE;
    panel.title.icon = icon;
    panel.title.caption = NAME;
    shell.add(panel, 'left', { rank: 250 });

    launcher?.add({ command: TUTORIAL, category: NAME, rank: 2 });
    launcher?.add({ command: MANUAL, args: { isLauncher: true }, category: NAME, rank: 3 });
    menu?.helpMenu.addGroup([{ command: MANUAL }], 5);
    const items = [
      { command: MANUAL },
      { command: CATALOGUE },
      ...tutorials.map(({ file }) => ({ command: TUTORIAL, args: { file } })),
      ...methods.map(({ id }) => ({ command: EXAMPLE, args: { id } }))
    ];
    items.forEach(item => palette?.addItem({ ...item, category: NAME }));
  }
};

export default [workbench, learning];
