/** What npm passes to the script that runs the tests would point another install at this checkout. */
export const outsideEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_ENV|VITEST)/.test(name),
  ),
);
