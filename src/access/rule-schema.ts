// PLACEHOLDER: the keys that a server, tool, resource or prompt may have to restrict its use.
export const accessRuleFields = {};
export const serverAccessFields = {};
