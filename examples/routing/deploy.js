// Turns GitHub's push event into a request to .../repositories/OWNER/NAME/deployments.
export default ({ data }) => {
  if (data.deleted) return null;
  return {
    path: `/${data.repository.full_name}/deployments`,
    body: { commit: data.after, by: data.pusher.name },
  };
};
