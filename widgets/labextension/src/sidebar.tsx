import { ReactWidget } from '@jupyterlab/ui-components';
import * as React from 'react';

import { IContents, IMethod } from './shipped';

export interface IActions {
  openWorkbench(): void;
  openManual(): void;
  openTutorial(file: string): void;
  insertExample(id: string): void;
}

function matches(method: IMethod, query: string): boolean {
  const text = [method.id, method.name, method.family, method.about].join(' ').toLowerCase();
  return query.split(/\s+/).every(word => text.includes(word));
}

function Sidebar({ contents, actions }: { contents: IContents; actions: IActions }): JSX.Element {
  const [query, setQuery] = React.useState('');
  const found = contents.methods.filter(method => matches(method, query.toLowerCase()));
  const families = [...new Set(found.map(method => method.family))];
  return (
    <div className="ew-sidebar">
      <button className="jp-mod-styled jp-mod-accept" onClick={actions.openWorkbench}>
        Open the workbench
      </button>
      <button className="jp-mod-styled" onClick={actions.openManual}>
        Read the manual
      </button>
      <details open>
        <summary>Methods</summary>
        <input
          type="search"
          placeholder={`Search ${contents.methods.length} methods`}
          aria-label="Search the methods"
          value={query}
          onChange={event => setQuery(event.target.value)}
        />
        <small>{found.length ? 'Click one to insert an example.' : 'No method matches.'}</small>
        {families.map(family => (
          <details key={family} open={Boolean(query)}>
            <summary>{family}</summary>
            {found
              .filter(method => method.family === family)
              .map(({ id, name, about }) => (
                <button className="item" key={id} onClick={() => actions.insertExample(id)}>
                  {name}
                  <small>{about}</small>
                </button>
              ))}
          </details>
        ))}
      </details>
      <details open>
        <summary>Tutorials</summary>
        {contents.tutorials.map(({ file, title }) => (
          <button className="item" key={file} onClick={() => actions.openTutorial(file)}>
            {`${parseInt(file)}. ${title}`}
          </button>
        ))}
      </details>
    </div>
  );
}

export function sidebar(contents: IContents, actions: IActions): ReactWidget {
  return ReactWidget.create(<Sidebar contents={contents} actions={actions} />);
}
