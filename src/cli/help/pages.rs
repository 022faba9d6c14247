//! What the help of each command says before it lists the flags.

pub struct HelpPage {
    /// The description follows the command's one-line summary, which is in `args.rs`.
    pub description: &'static str,
    pub examples: &'static str,
    pub flags: ListedFlags,
}

/// The global flags that a page lists. Every command parses all of them.
pub enum ListedFlags {
    /// The page lists all but the connection flags and these, which the command has no use for.
    AllExcept(&'static [&'static str]),
    Connection,
    None,
}

pub fn of_command(name: &str) -> Option<&'static HelpPage> {
    match name {
        "overview" => Some(&OVERVIEW),
        "rollout" => Some(&ROLLOUT),
        "versions" => Some(&VERSIONS),
        "remediation" => Some(&REMEDIATION),
        "plan" => Some(&PLAN),
        "history" => Some(&HISTORY),
        "snapshot" => Some(&SNAPSHOT),
        "completion" => Some(&COMPLETION),
        "options" => Some(&OPTIONS),
        "help" => Some(&HELP),
        _ => None,
    }
}

pub const ROOT: HelpPage = HelpPage {
    description: "It reads the management cluster and never changes it. With no command, it prints \
                  the overview. It exits 0 after a report, 1 if --fail-on matched or --wait ran \
                  out of time, and 2 on an error.",
    examples: "
  # Check all Clusters in all namespaces
  kubectl capi-explain -A

  # Explain the Cluster prod in the namespace fleet
  kubectl capi-explain fleet/prod

  # Explain the Machine of a Node that an alert names
  kubectl capi-explain node/ip-10-0-3-17 -A

  # See which Machines a change would replace, before you apply it
  kubectl capi-explain plan -f clusters/prod.yaml

  # Read exported objects instead of a live cluster
  kubectl capi-explain --from dump.yaml",
    flags: ListedFlags::AllExcept(&[]),
};

const OVERVIEW: HelpPage = HelpPage {
    description: "This is the default command. You only have to type it for a Cluster that has the \
                  name of a command, such as plan or options.",
    examples: "
  # Check all Clusters in all namespaces
  kubectl capi-explain overview -A

  # Print the report on the Cluster prod as JSON
  kubectl capi-explain overview prod -o json

  # Print metrics for Prometheus
  kubectl capi-explain overview -A -o prometheus",
    flags: ListedFlags::AllExcept(&[]),
};

const ROLLOUT: HelpPage = HelpPage {
    description: "It compares each Machine with its control plane or MachineDeployment as Cluster \
                  API does, and names the fields that differ.",
    examples: "
  # See why the Machines of the Cluster prod are being replaced
  kubectl capi-explain rollout prod

  # Follow the rollout as it goes
  kubectl capi-explain rollout prod --watch

  # Exit 1 if a rollout is blocked in any namespace
  kubectl capi-explain rollout -A --fail-on blocker

  # In a pipeline, wait until an upgrade has finished
  kubectl capi-explain rollout prod --wait --for-version v1.34.1 --timeout 45m",
    flags: ListedFlags::AllExcept(&[]),
};

const VERSIONS: HelpPage = HelpPage {
    description: "It also shows when the support for a version ends, and when the control plane's \
                  certificates expire. -o wide adds OS images, kernels and container runtimes.",
    examples: "
  # List the versions of all Clusters in all namespaces
  kubectl capi-explain versions -A

  # Exit 1 if the Cluster prod violates the version skew policy
  kubectl capi-explain versions prod --fail-on skew",
    flags: ListedFlags::AllExcept(&[]),
};

const REMEDIATION: HelpPage = HelpPage {
    description: "It also shows the Machines that are not ready, and that no MachineHealthCheck \
                  will replace.",
    examples: "
  # See which Machines of the Cluster prod are unhealthy, and what happens next
  kubectl capi-explain remediation prod

  # Check all Clusters that have the label env=prod
  kubectl capi-explain remediation -A -l env=prod",
    flags: ListedFlags::AllExcept(&[]),
};

const PLAN: HelpPage = HelpPage {
    description: "The change is a set of manifests (-f or -k), a Kubernetes upgrade \
                  (--to-version), or an upgrade of Cluster API (--upgrade-capi). Nothing is \
                  applied. With --fail-on, only what the change itself would cause counts.",
    examples: "
  # Compare a folder of manifests with the live cluster
  kubectl capi-explain plan -f clusters/ -R

  # Check a pull request, with no access to the cluster
  kubectl capi-explain plan --base-ref origin/main -k clusters/ --fail-on unsafe

  # Compare two folders, and write a comment for a pull request
  kubectl capi-explain plan --base old/ -f new/ -o markdown

  # Check a Helm upgrade, including the objects that it would delete
  helm template prod chart | kubectl capi-explain plan -f - --prune

  # Plan from the API server's own dry run
  KUBECTL_EXTERNAL_DIFF=kubectl-capi_explain kubectl diff -k clusters/

  # List the steps of a Kubernetes upgrade, and what would block them
  kubectl capi-explain plan prod --to-version v1.35.2

  # See whether an upgrade of Cluster API would replace any Machine
  kubectl capi-explain plan --upgrade-capi v1.14.0",
    flags: ListedFlags::AllExcept(&[]),
};

const HISTORY: HelpPage = HelpPage {
    description: "Cluster API keeps no log of rollouts, so they are worked out from the objects \
                  that exist now. An earlier snapshot shows more.",
    examples: "
  # List the rollouts of the Cluster prod in the last day
  kubectl capi-explain history prod --since 24h

  # Find out what became of a Node that existed yesterday
  kubectl capi-explain history node/ip-10-0-3-17 --base yesterday.json",
    flags: ListedFlags::AllExcept(&["workload_context", "workload_from"]),
};

const SNAPSHOT: HelpPage = HelpPage {
    description: "It writes JSON to standard output. The other commands read that with --from, and \
                  then need no access to the cluster.",
    examples: "
  # Save the Cluster prod
  kubectl capi-explain snapshot prod > prod.json

  # Explain it later, or on another computer
  kubectl capi-explain rollout --from prod.json",
    flags: ListedFlags::AllExcept(&[
        "workload_context",
        "workload_from",
        "output",
        "stall_after",
        "show_secrets",
        "fail_on",
        "allow",
    ]),
};

const COMPLETION: HelpPage = HelpPage {
    description: "The script for kubectl completes \"kubectl capi-explain\" in any shell in which \
                  kubectl's own completion works. The others complete the program \
                  kubectl-capi-explain, when you run it without kubectl.",
    examples: "
  # Put the script for kubectl into a folder on your PATH
  kubectl capi-explain completion kubectl > ~/.krew/bin/kubectl_complete-capi_explain
  chmod +x ~/.krew/bin/kubectl_complete-capi_explain

  # Complete the program without kubectl, in this bash session
  source <(kubectl-capi-explain completion bash)",
    flags: ListedFlags::None,
};

const OPTIONS: HelpPage = HelpPage {
    description: "They mean the same as in kubectl, and apply to the management cluster. kubectl's \
                  other global flags, such as --cache-dir, are accepted and have no effect.",
    examples: "
  # Read the management cluster of another kubeconfig context
  kubectl capi-explain -A --context management

  # See the report as another user would
  kubectl capi-explain rollout prod --as reader",
    flags: ListedFlags::Connection,
};

const HELP: HelpPage = HelpPage {
    description: "A finding is a problem or a notice in a report. Each has a code, such as drain.",
    examples: "
  # Explain the command plan
  kubectl capi-explain help plan

  # Explain a finding that a report marks with (drain)
  kubectl capi-explain help drain",
    flags: ListedFlags::None,
};
