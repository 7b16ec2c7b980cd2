export const kubernetesVersion = "1.34.3";
/** The version fetched from etcd's own downloads; conda-forge supplies the newest it has. */
export const etcdVersion = "3.6.5";

export const kubernetesPrograms = ["kube-apiserver", "kube-controller-manager", "kubectl"];
export const programs = ["etcd", ...kubernetesPrograms];
