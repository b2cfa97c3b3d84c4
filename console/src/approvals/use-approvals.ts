import { useApi } from '../api/hooks.ts';

export const useApprovals = () => useApi('GET /api/approvals', {}, { refetchInterval: 3000 });

export const useApprovalCount = (): number | undefined => useApprovals().data?.length;
