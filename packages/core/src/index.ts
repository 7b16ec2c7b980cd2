export { type Backoff, type BackoffOptions, exponentialBackoff } from "./backoff.ts";
export type { ClientNodeInputOf } from "./client-node-input.ts";
export type {
  ApplyOptions,
  Client,
  DeleteOptions,
  DiscoveredKind,
  Identity,
  JsonPatchOperation,
  ListOptions,
  MutationOptions,
  ObjectList,
  Patch,
  RawRequest,
  Reader,
  RequestOptions,
  Scope,
  ServerEvent,
  WatchOptions,
  WriteOptions,
} from "./client.ts";
export { type Clock, sleep, systemClock, type Timer } from "./clock.ts";
export { type ConditionInput, conditionsOf, getCondition, withCondition } from "./conditions.ts";
export type {
  ChildOptions,
  ContextListOptions,
  Effect,
  EventInput,
  EventRecorder,
  GetOptions,
  ReadOptions,
  ReconcileContext,
  ReconcileLogger,
  Reference,
  Trigger,
} from "./context.ts";
export { type Duration, toMilliseconds } from "./duration.ts";
export {
  ApiError,
  type ApiErrorDetails,
  ConfigurationError,
  ConnectionError,
  type FieldProblem,
  findCause,
  InvalidObjectError,
  isApiError,
  isConfigurationError,
  isConnectionError,
  isReconcileError,
  messageOf,
  ReconcileError,
  type ReconcileErrorOptions,
  type StatusCause,
  TerminalError,
} from "./errors.ts";
export { fingerprint } from "./fingerprint.ts";
export type { ClientHooks, ClientWrite, ObjectWrite } from "./intercepted-client.ts";
export { cloneJson, getField, isRecord, jsonEqual, parseJson, stringifyJson } from "./json.ts";
export {
  defineKind,
  groupOf,
  type InputOf,
  isSameKind,
  type Kind,
  type KindDescription,
  type MergePatchOf,
  type ObjectOf,
  type ParsedOf,
  type StatusOf,
  type UntypedKind,
} from "./kind.ts";
export { type LogFields, type Logger, silentLogger } from "./logger.ts";
export { applyMergePatch, createMergePatch } from "./merge-patch.ts";
export {
  type Condition,
  controllerOf,
  isTerminating,
  keyOf,
  type KubeObject,
  type LabelSelector,
  type LabelSelectorRequirement,
  LAST_APPLIED_ANNOTATION,
  type ManagedFieldsEntry,
  type ObjectMeta,
  type ObjectRef,
  type OwnerReference,
  type Stored,
  type StoredMeta,
  type UntypedObject,
} from "./object.ts";
export {
  addQuantities,
  compareQuantities,
  formatQuantity,
  InvalidQuantityError,
  milliQuantityOf,
  milliUnits,
  parseQuantity,
  type Quantity,
  quantityOf,
  scaleQuantity,
  subtractQuantities,
  wholeUnits,
} from "./quantity.ts";
export { chain, type EventFilter, type Finalizer, type Handler, type Reconciler } from "./reconciler.ts";
export { Redactor } from "./redactor.ts";
export { type Delay, type Outcome, requeueAfter, type Result, waiting } from "./result.ts";
export { isRolledOut, rolloutFailure, type Workload } from "./rollout.ts";
export type { Runnable } from "./runnable.ts";
export { formatSelector, matchesSelector, parseSelector, type Selector } from "./selector.ts";
export { Turns } from "./turns.ts";
export { VirtualClock } from "./virtual-clock.ts";
export { watch, type Watch, type Watcher, type WatchEvent, type WatchRules } from "./watch.ts";

// The built-in kinds, listed by `./run generate:kinds`.
// prettier-ignore
export {
  type AuditAnnotation, type ExpressionWarning, type MatchCondition, type MatchResources,
  type MutatingWebhook, MutatingWebhookConfiguration, type NamedRuleWithOperations, type ParamKind,
  type ParamRef, type RuleWithOperations, type WebhookServiceReference, type TypeChecking,
  ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding, type ValidatingAdmissionPolicyBindingSpec,
  type ValidatingAdmissionPolicySpec, type ValidatingAdmissionPolicyStatus, type ValidatingWebhook,
  ValidatingWebhookConfiguration, type Validation, type Variable, type WebhookClientConfig,
} from "./generated/admissionregistration.ts";
// prettier-ignore
export {
  type CustomResourceColumnDefinition, type CustomResourceConversion, CustomResourceDefinition,
  type CustomResourceDefinitionCondition, type CustomResourceDefinitionNames,
  type CustomResourceDefinitionSpec, type CustomResourceDefinitionStatus,
  type CustomResourceDefinitionVersion, type CustomResourceSubresourceScale,
  type CustomResourceSubresourceStatus, type CustomResourceSubresources, type CustomResourceValidation,
  type ExternalDocumentation, type JSONSchemaProps, type SelectableField, type ConversionServiceReference,
  type ValidationRule, type ConversionWebhookClientConfig, type WebhookConversion,
} from "./generated/apiextensions.ts";
// prettier-ignore
export {
  APIService, type APIServiceCondition, type APIServiceSpec, type APIServiceStatus, type APIServiceReference,
} from "./generated/apiregistration.ts";
// prettier-ignore
export {
  ControllerRevision, DaemonSet, type DaemonSetCondition, type DaemonSetSpec, type DaemonSetStatus,
  type DaemonSetUpdateStrategy, Deployment, type DeploymentCondition, type DeploymentSpec,
  type DeploymentStatus, type DeploymentStrategy, ReplicaSet, type ReplicaSetCondition, type ReplicaSetSpec,
  type ReplicaSetStatus, type RollingUpdateDaemonSet, type RollingUpdateDeployment,
  type RollingUpdateStatefulSetStrategy, StatefulSet, type StatefulSetCondition, type StatefulSetOrdinals,
  type StatefulSetPersistentVolumeClaimRetentionPolicy, type StatefulSetSpec, type StatefulSetStatus,
  type StatefulSetUpdateStrategy,
} from "./generated/apps.ts";
// prettier-ignore
export {
  type BoundObjectReference, SelfSubjectReview, type SelfSubjectReviewStatus, type TokenRequest,
  type TokenRequestSpec, type TokenRequestStatus, TokenReview, type TokenReviewSpec, type TokenReviewStatus,
  type UserInfo,
} from "./generated/authentication.ts";
// prettier-ignore
export {
  type FieldSelectorAttributes, type LabelSelectorAttributes, LocalSubjectAccessReview,
  type NonResourceAttributes, type NonResourceRule, type ResourceAttributes, type ResourceRule,
  SelfSubjectAccessReview, type SelfSubjectAccessReviewSpec, SelfSubjectRulesReview,
  type SelfSubjectRulesReviewSpec, SubjectAccessReview, type SubjectAccessReviewSpec,
  type SubjectAccessReviewStatus, type SubjectRulesReviewStatus,
} from "./generated/authorization.ts";
// prettier-ignore
export {
  type Scale, type ScaleSpec, type ScaleStatus, type ContainerResourceMetricSource,
  type ContainerResourceMetricStatus, type CrossVersionObjectReference, type ExternalMetricSource,
  type ExternalMetricStatus, type HPAScalingPolicy, type HPAScalingRules, HorizontalPodAutoscaler,
  type HorizontalPodAutoscalerBehavior, type HorizontalPodAutoscalerCondition,
  type HorizontalPodAutoscalerSpec, type HorizontalPodAutoscalerStatus, type MetricIdentifier,
  type MetricSpec, type MetricStatus, type MetricTarget, type MetricValueStatus, type ObjectMetricSource,
  type ObjectMetricStatus, type PodsMetricSource, type PodsMetricStatus, type ResourceMetricSource,
  type ResourceMetricStatus,
} from "./generated/autoscaling.ts";
// prettier-ignore
export {
  CronJob, type CronJobSpec, type CronJobStatus, Job, type JobCondition, type JobSpec, type JobStatus,
  type JobTemplateSpec, type PodFailurePolicy, type PodFailurePolicyOnExitCodesRequirement,
  type PodFailurePolicyOnPodConditionsPattern, type PodFailurePolicyRule, type SuccessPolicy,
  type SuccessPolicyRule, type UncountedTerminatedPods,
} from "./generated/batch.ts";
// prettier-ignore
export {
  CertificateSigningRequest, type CertificateSigningRequestCondition, type CertificateSigningRequestSpec,
  type CertificateSigningRequestStatus,
} from "./generated/certificates.ts";
// prettier-ignore
export {
  Lease, type LeaseSpec,
} from "./generated/coordination.ts";
// prettier-ignore
export {
  type AWSElasticBlockStoreVolumeSource, type Affinity, type AppArmorProfile, type AttachedVolume,
  type AzureDiskVolumeSource, type AzureFilePersistentVolumeSource, type AzureFileVolumeSource, Binding,
  type CSIPersistentVolumeSource, type CSIVolumeSource, type Capabilities, type CephFSPersistentVolumeSource,
  type CephFSVolumeSource, type CinderPersistentVolumeSource, type CinderVolumeSource, type ClientIPConfig,
  type ClusterTrustBundleProjection, type ComponentCondition, ComponentStatus, ConfigMap,
  type ConfigMapEnvSource, type ConfigMapKeySelector, type ConfigMapNodeConfigSource,
  type ConfigMapProjection, type ConfigMapVolumeSource, type Container, type ContainerExtendedResourceRequest,
  type ContainerImage, type ContainerPort, type ContainerResizePolicy, type ContainerRestartRule,
  type ContainerRestartRuleOnExitCodes, type ContainerState, type ContainerStateRunning,
  type ContainerStateTerminated, type ContainerStateWaiting, type ContainerStatus, type ContainerUser,
  type DaemonEndpoint, type DownwardAPIProjection, type DownwardAPIVolumeFile, type DownwardAPIVolumeSource,
  type EmptyDirVolumeSource, type EndpointAddress, type EndpointPort, type EndpointSubset, Endpoints,
  type EnvFromSource, type EnvVar, type EnvVarSource, type EphemeralContainer, type EphemeralVolumeSource,
  CoreEvent, type CoreEventSeries, type EventSource, type ExecAction, type FCVolumeSource,
  type FileKeySelector, type FlexPersistentVolumeSource, type FlexVolumeSource, type FlockerVolumeSource,
  type GCEPersistentDiskVolumeSource, type GRPCAction, type GitRepoVolumeSource,
  type GlusterfsPersistentVolumeSource, type GlusterfsVolumeSource, type HTTPGetAction, type HTTPHeader,
  type HostAlias, type HostIP, type HostPathVolumeSource, type ISCSIPersistentVolumeSource,
  type ISCSIVolumeSource, type ImageVolumeSource, type KeyToPath, type Lifecycle, type LifecycleHandler,
  LimitRange, type LimitRangeItem, type LimitRangeSpec, type LinuxContainerUser, type LoadBalancerIngress,
  type LoadBalancerStatus, type LocalObjectReference, type LocalVolumeSource, type ModifyVolumeStatus,
  type NFSVolumeSource, Namespace, type NamespaceCondition, type NamespaceSpec, type NamespaceStatus, Node,
  type NodeAddress, type NodeAffinity, type NodeCondition, type NodeConfigSource, type NodeConfigStatus,
  type NodeDaemonEndpoints, type NodeFeatures, type NodeRuntimeHandler, type NodeRuntimeHandlerFeatures,
  type NodeSelector, type NodeSelectorRequirement, type NodeSelectorTerm, type NodeSpec, type NodeStatus,
  type NodeSwapStatus, type NodeSystemInfo, type ObjectFieldSelector, type ObjectReference, PersistentVolume,
  PersistentVolumeClaim, type PersistentVolumeClaimCondition, type PersistentVolumeClaimSpec,
  type PersistentVolumeClaimStatus, type PersistentVolumeClaimTemplate,
  type PersistentVolumeClaimVolumeSource, type PersistentVolumeSpec, type PersistentVolumeStatus,
  type PhotonPersistentDiskVolumeSource, Pod, type PodAffinity, type PodAffinityTerm, type PodAntiAffinity,
  type PodCertificateProjection, type PodCondition, type PodDNSConfig, type PodDNSConfigOption,
  type PodExtendedResourceClaimStatus, type PodIP, type PodOS, type PodReadinessGate, type PodResourceClaim,
  type PodResourceClaimStatus, type PodSchedulingGate, type PodSecurityContext, type PodSpec, type PodStatus,
  PodTemplate, type PodTemplateSpec, type PortStatus, type PortworxVolumeSource, type PreferredSchedulingTerm,
  type Probe, type ProjectedVolumeSource, type QuobyteVolumeSource, type RBDPersistentVolumeSource,
  type RBDVolumeSource, ReplicationController, type ReplicationControllerCondition,
  type ReplicationControllerSpec, type ReplicationControllerStatus, type ContainerResourceClaim,
  type ResourceFieldSelector, type ResourceHealth, ResourceQuota, type ResourceQuotaSpec,
  type ResourceQuotaStatus, type ResourceRequirements, type ResourceStatus, type SELinuxOptions,
  type ScaleIOPersistentVolumeSource, type ScaleIOVolumeSource, type ScopeSelector,
  type ScopedResourceSelectorRequirement, type SeccompProfile, Secret, type SecretEnvSource,
  type SecretKeySelector, type SecretProjection, type SecretReference, type SecretVolumeSource,
  type SecurityContext, Service, ServiceAccount, type ServiceAccountTokenProjection, type ServicePort,
  type ServiceSpec, type ServiceStatus, type SessionAffinityConfig, type SleepAction,
  type StorageOSPersistentVolumeSource, type StorageOSVolumeSource, type Sysctl, type TCPSocketAction,
  type Taint, type Toleration, type TopologySelectorLabelRequirement, type TopologySelectorTerm,
  type TopologySpreadConstraint, type TypedLocalObjectReference, type TypedObjectReference, type Volume,
  type VolumeDevice, type VolumeMount, type VolumeMountStatus, type VolumeNodeAffinity, type VolumeProjection,
  type VolumeResourceRequirements, type VsphereVirtualDiskVolumeSource, type WeightedPodAffinityTerm,
  type WindowsSecurityContextOptions,
} from "./generated/core.ts";
// prettier-ignore
export {
  type Endpoint, type EndpointConditions, type EndpointHints, type EndpointSlicePort, EndpointSlice,
  type ForNode, type ForZone,
} from "./generated/discovery.ts";
// prettier-ignore
export {
  Event, type EventSeries,
} from "./generated/events.ts";
// prettier-ignore
export {
  type ExemptPriorityLevelConfiguration, type FlowDistinguisherMethod, FlowSchema, type FlowSchemaCondition,
  type FlowSchemaSpec, type FlowSchemaStatus, type GroupSubject, type LimitResponse,
  type LimitedPriorityLevelConfiguration, type NonResourcePolicyRule, type PolicyRulesWithSubjects,
  PriorityLevelConfiguration, type PriorityLevelConfigurationCondition,
  type PriorityLevelConfigurationReference, type PriorityLevelConfigurationSpec,
  type PriorityLevelConfigurationStatus, type QueuingConfiguration, type ResourcePolicyRule,
  type ServiceAccountSubject, type FlowSchemaSubject, type UserSubject,
} from "./generated/flowcontrol.ts";
// prettier-ignore
export {
  type HTTPIngressPath, type HTTPIngressRuleValue, IPAddress, type IPAddressSpec, type IPBlock, Ingress,
  type IngressBackend, IngressClass, type IngressClassParametersReference, type IngressClassSpec,
  type IngressLoadBalancerIngress, type IngressLoadBalancerStatus, type IngressPortStatus, type IngressRule,
  type IngressServiceBackend, type IngressSpec, type IngressStatus, type IngressTLS, NetworkPolicy,
  type NetworkPolicyEgressRule, type NetworkPolicyIngressRule, type NetworkPolicyPeer, type NetworkPolicyPort,
  type NetworkPolicySpec, type ParentReference, type ServiceBackendPort, ServiceCIDR, type ServiceCIDRSpec,
  type ServiceCIDRStatus,
} from "./generated/networking.ts";
// prettier-ignore
export {
  type Overhead, RuntimeClass, type Scheduling,
} from "./generated/node.ts";
// prettier-ignore
export {
  type Eviction, PodDisruptionBudget, type PodDisruptionBudgetSpec, type PodDisruptionBudgetStatus,
} from "./generated/policy.ts";
// prettier-ignore
export {
  type AggregationRule, ClusterRole, ClusterRoleBinding, type PolicyRule, Role, RoleBinding, type RoleRef,
  type Subject,
} from "./generated/rbac.ts";
// prettier-ignore
export {
  type AllocatedDeviceStatus, type AllocationResult, type CELDeviceSelector, type CapacityRequestPolicy,
  type CapacityRequestPolicyRange, type CapacityRequirements, type DeviceCounter, type CounterSet,
  type Device, type DeviceAllocationConfiguration, type DeviceAllocationResult, type DeviceAttribute,
  type DeviceCapacity, type DeviceClaim, type DeviceClaimConfiguration, DeviceClass,
  type DeviceClassConfiguration, type DeviceClassSpec, type DeviceConstraint, type DeviceCounterConsumption,
  type DeviceRequest, type DeviceRequestAllocationResult, type DeviceSelector, type DeviceSubRequest,
  type DeviceTaint, type DeviceToleration, type ExactDeviceRequest, type NetworkDeviceData,
  type OpaqueDeviceConfiguration, ResourceClaim, type ResourceClaimConsumerReference, type ResourceClaimSpec,
  type ResourceClaimStatus, ResourceClaimTemplate, type ResourceClaimTemplateSpec, type ResourcePool,
  ResourceSlice, type ResourceSliceSpec,
} from "./generated/resource.ts";
// prettier-ignore
export {
  PriorityClass,
} from "./generated/scheduling.ts";
// prettier-ignore
export {
  CSIDriver, type CSIDriverSpec, CSINode, type CSINodeDriver, type CSINodeSpec, CSIStorageCapacity,
  StorageClass, type CSITokenRequest, VolumeAttachment, type VolumeAttachmentSource,
  type VolumeAttachmentSpec, type VolumeAttachmentStatus, VolumeAttributesClass, type VolumeError,
  type VolumeNodeResources,
} from "./generated/storage.ts";
// End of the built-in kinds.
