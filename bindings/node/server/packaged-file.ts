/** A file beside the built modules. This spelling keeps an application's bundler from trying to copy it. */
export const packagedFile = (name: string): URL => new URL(import.meta.url.replace(/[^/]*$/, name));
