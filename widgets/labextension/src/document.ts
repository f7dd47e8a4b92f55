/** An experiment file, shown as the workbench. Its kernel holds the state and writes the file. */

import { registerWidgetManager } from '@jupyter-widgets/jupyterlab-manager';
import { PathExt } from '@jupyterlab/coreutils';
import { ABCWidgetFactory, DocumentRegistry, DocumentWidget } from '@jupyterlab/docregistry';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import { KernelMessage, Session } from '@jupyterlab/services';
import { Panel, Widget } from '@lumino/widgets';

import { KERNEL, NAME, SUFFIX, WIDGET_VIEW } from './names';

const STOPPED = 'The kernel has stopped. Your experiment is saved.';
const SETTLE = 500; // milliseconds, so that a burst of changes is read back once

// ipywidgets keeps a kernel's widget manager for good, and it dies with the tab that made it.
const spentKernels = new Set<string>();

export class WorkbenchView extends Panel {
  private readonly notice = new Widget();
  private view: Widget | null = null;
  private modelId = '';
  private kernelId = '';
  private path: string;
  private hasManager = false;
  private rereading = 0;

  constructor(
    private readonly context: DocumentRegistry.Context,
    private readonly rendermime: IRenderMimeRegistry,
    openFile: (path: string) => void
  ) {
    super();
    this.path = context.localPath;
    this.addClass('ew-document');
    this.notice.addClass('ew-notice');
    this.addWidget(this.notice);
    this.tell('Starting the workbench…');
    this.node.addEventListener('ew-saved', () => this.reread());
    this.node.addEventListener('ew-open', event =>
      openFile(PathExt.join(PathExt.dirname(context.path), (event as CustomEvent).detail))
    );
    // The kernel has saved already, and JupyterLab's copy may be a moment behind it. That copy has
    // changes of its own only if the file is open in the text editor too.
    const save = context.save.bind(context);
    context.save = () => (context.model.dirty ? save() : context.revert());
    void context.ready.then(() => this.start());
  }

  dispose(): void {
    window.clearTimeout(this.rereading);
    spentKernels.add(this.kernelId);
    super.dispose();
  }

  private get kernel() {
    return this.context.sessionContext.session?.kernel;
  }

  private get hasStopped(): boolean {
    const { kernel } = this;
    return !kernel || kernel.status === 'dead' || kernel.connectionStatus === 'disconnected';
  }

  private async start(): Promise<void> {
    const session = this.context.sessionContext;
    this.tell('Starting the workbench…');
    try {
      await session.ready;
      await this.outwaitLastTab();
      if (this.hasStopped || spentKernels.has(this.kernel!.id)) {
        await session.changeKernel({ name: KERNEL });
      }
      if (!this.hasManager) {
        this.connect();
      }
      await this.display();
    } catch (error) {
      this.tell(`The workbench could not start: ${(error as Error).message}`, 'Try again');
    }
  }

  /** If this file was closed a moment ago, its kernel is still being shut down. */
  private async outwaitLastTab(): Promise<void> {
    const sessions = this.context.sessionContext.sessionManager;
    const isClosing = ({ path, kernel }: Session.IModel) =>
      path === this.path && kernel && spentKernels.has(kernel.id);
    for (let n = 0; n < 20 && [...sessions.running()].some(isClosing); n++) {
      await new Promise(done => window.setTimeout(done, SETTLE));
      await sessions.refreshRunning();
    }
  }

  private connect(): void {
    const { context } = this;
    // The widget manager was written for notebooks, and looks in their metadata for stored widgets.
    const model = { getMetadata: () => undefined, setMetadata: () => undefined };
    const asNotebook = Object.create(context, { model: { value: model } });
    registerWidgetManager(asNotebook, this.rendermime, [].values());
    this.hasManager = true;
    context.sessionContext.statusChanged.connect(this.follow, this);
    context.sessionContext.connectionStatusChanged.connect(this.follow, this);
    context.sessionContext.kernelChanged.connect(this.follow, this);
    context.fileChanged.connect(this.follow, this);
    context.pathChanged.connect(this.moved, this);
  }

  /** Keep the tab true to its kernel: never leave controls up that nothing answers. */
  private follow(_: unknown, change: unknown): void {
    if (this.hasStopped) {
      this.tell(STOPPED, 'Start again');
    } else if (change === 'restarting' || change === 'autorestarting') {
      this.tell('The kernel is restarting. Your experiment is saved, and will come back.');
    } else if (change === 'connecting') {
      this.tell('Waiting for the Jupyter server. Your experiment is saved.');
    } else if (change === 'connected' || typeof change === 'object') {
      this.display().catch(() => undefined); // if the kernel goes meanwhile, that is signalled too
    }
  }

  private moved(): void {
    const to = PathExt.relative(PathExt.dirname(this.path), this.context.localPath);
    this.path = this.context.localPath;
    void this.call('move', to);
  }

  /** JupyterLab's own copy of the file has to follow the kernel's, for Save As and Download. */
  private reread(): void {
    window.clearTimeout(this.rereading);
    this.rereading = window.setTimeout(() => {
      if (!this.context.model.dirty) {
        void this.context.revert();
      }
    }, SETTLE);
  }

  private async display(): Promise<void> {
    this.kernelId = this.kernel!.id;
    const reply = await this.call('show', PathExt.basename(this.path));
    if (this.isDisposed) {
      return;
    }
    if (typeof reply === 'string') {
      return this.tell(reply, 'Try again');
    }
    const id = reply[WIDGET_VIEW].model_id;
    if (id !== this.modelId) {
      this.view?.dispose();
      const view = this.rendermime.createRenderer(WIDGET_VIEW);
      [this.view, this.modelId] = [view, id];
      this.addWidget(view);
      this.notice.hide();
      await view.renderModel(this.rendermime.createModel({ data: reply, trusted: true }));
    }
  }

  /** What a function of `ensemble_widgets.document` displayed, or the text of its error. */
  private async call(name: string, path: string): Promise<Record<string, any> | string> {
    // A JSON string is a Python string too, so no file name can turn into code.
    const code = `from ensemble_widgets import document; document.${name}(${JSON.stringify(path)})`;
    const future = this.kernel!.requestExecute({ code, store_history: false, stop_on_error: false });
    let reply: Record<string, any> | string = '';
    future.onIOPub = message => {
      if (KernelMessage.isDisplayDataMsg(message)) {
        reply = message.content.data;
      } else if (KernelMessage.isErrorMsg(message)) {
        reply = message.content.evalue;
      }
    };
    await future.done;
    return reply;
  }

  /** Put a message in place of the workbench. */
  private tell(text: string, offer = ''): void {
    this.view?.dispose();
    [this.view, this.modelId] = [null, ''];
    const parts: HTMLElement[] = [
      Object.assign(document.createElement('p'), { textContent: text, role: 'status' })
    ];
    if (offer) {
      const look = { textContent: offer, className: 'jp-mod-styled jp-mod-accept' };
      const button = Object.assign(document.createElement('button'), look);
      button.onclick = () => void this.start();
      parts.push(button);
    }
    this.notice.node.replaceChildren(...parts);
    this.notice.show();
  }
}

export type WorkbenchDocument = DocumentWidget<WorkbenchView>;

export class WorkbenchFactory extends ABCWidgetFactory<WorkbenchDocument> {
  constructor(
    private readonly rendermime: IRenderMimeRegistry,
    private readonly openFile: (path: string) => void
  ) {
    super({
      name: NAME,
      fileTypes: [SUFFIX, 'json'],
      defaultFor: [SUFFIX],
      canStartKernel: true,
      shutdownOnClose: true // all that matters is in the file, and trained pools hold much memory
    });
  }

  protected createNewWidget(context: DocumentRegistry.Context): WorkbenchDocument {
    const content = new WorkbenchView(context, this.rendermime.clone(), this.openFile);
    const widget = new DocumentWidget({ content, context });
    widget.toolbar.hide();
    return widget;
  }
}
