export const NAME = 'Ensemble Workbench';
export const SUFFIX = '.ensemble';
export const KERNEL = 'python3';
export const TUTORIALS = 'ensemble-tutorials';
export const WIDGET_VIEW = 'application/vnd.jupyter.widget-view+json';
