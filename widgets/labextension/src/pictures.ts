/** Our charts carry a picture. It is shown once their widget has gone with its kernel. */

import { NotebookPanel } from '@jupyterlab/notebook';
import { IRenderMime } from '@jupyterlab/rendermime';

import { WIDGET_VIEW } from './names';

const OURS = /^(Chart|Workbench)\(/;
const PROGRESS = /\d%\|.*\| *\d+\/\d+ \[/; // the bar of a long `compare`, of which nothing need stay

const text = (output: IRenderMime.IMimeModel) => String(output.data['text/plain']);

function* ourWidgets(panel: NotebookPanel): Generator<IRenderMime.IMimeModel> {
  for (const cell of panel.model?.cells ?? []) {
    const outputs = cell.type === 'code' ? (cell as any).outputs : [];
    for (let at = 0; at < outputs.length; at++) {
      const output = outputs.get(at);
      if (WIDGET_VIEW in output.data && [OURS, PROGRESS].some(kind => kind.test(text(output)))) {
        yield output;
      }
    }
  }
}

async function showPictures(panel: NotebookPanel, kernelIsGone: boolean): Promise<void> {
  const outputs = [...ourWidgets(panel)];
  const kernel = panel.sessionContext.session?.kernel;
  let live = {};
  if (outputs.length && kernel && !kernelIsGone) {
    const { content } = await kernel.requestCommInfo({ target_name: 'jupyter.widget' });
    live = content.status === 'ok' ? content.comms : {};
  }
  if (!panel.model) {
    return;
  }
  const wasDirty = panel.model.dirty;
  for (const output of outputs) {
    const { [WIDGET_VIEW]: view, ...still } = output.data;
    if (view && !((view as any).model_id in live)) {
      output.setData({ data: OURS.test(text(output)) ? still : { 'text/plain': '' } });
    }
  }
  panel.model.dirty = wasDirty; // the user changed nothing
}

export async function keepPictures(panel: NotebookPanel): Promise<void> {
  const session = panel.sessionContext;
  await panel.context.ready;
  session.statusChanged.connect((_, status) => {
    if (['restarting', 'autorestarting', 'dead'].includes(status)) {
      void showPictures(panel, true);
    }
  });
  session.kernelChanged.connect((_, { oldValue }) => void (oldValue && showPictures(panel, true)));
  await session.ready;
  await showPictures(panel, false);
}
