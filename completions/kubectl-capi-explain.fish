# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_kubectl_capi_explain_global_optspecs
    string join \n n/namespace= A/all-namespaces= l/selector= from= workload-context= workload-from= o/output= at= capi-version= stall-after= show-secrets fail-on= allow= kubeconfig= context= cluster= user= s/server= token= username= password= as= as-group= as-uid= as-user-extra= certificate-authority= client-certificate= client-key= tls-server-name= insecure-skip-tls-verify= disable-compression= request-timeout= v/v= warnings-as-errors= cache-dir= kuberc= log-flush-frequency= profile= profile-output= vmodule= match-server-version= h/help V/version
end

function __fish_kubectl_capi_explain_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_kubectl_capi_explain_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_kubectl_capi_explain_using_subcommand
    set -l cmd (__fish_kubectl_capi_explain_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s n -l namespace -d 'The namespace [default: that of the kubeconfig context; with --from, all]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s A -l all-namespaces -d 'Look in all namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s l -l selector -d 'Only the Clusters with these labels, such as env=prod' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l from -d 'Read exported objects or a snapshot, and connect to no cluster. Takes a file, a folder, or - for standard input. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l workload-context -d 'The kubeconfig context of one Cluster\'s workload cluster, to check whether a PodDisruptionBudget would block a drain' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l workload-from -d 'Like --workload-context, from an export of the Nodes, Namespaces, PodDisruptionBudgets and Pods. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s o -l output -d 'The output format. The default is text, and wide is text with whole tables and diffs' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l at -d 'Report as of this time, such as 2026-12-25T10:00:00Z [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l capi-version -d 'The Cluster API release that is running, such as v1.14.0 [default: detected]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l stall-after -d 'Report a rollout, a scaling or a deletion as blocked after this long without progress' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l fail-on -d 'Exit 1 if one of these conditions holds, and 2 if that cannot be checked. Separate them with commas' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown. Use it for pull requests'
refused\t'The API server would reject the planned change'
removed\t'The planned change would delete a Cluster, or a control plane, MachineDeployment or MachinePool that has Machines'
skew\t'The Kubernetes versions in a Cluster violate the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'The report has an error'
unknown\t'It is not known whether a Machine is up to date, or what a change would do'
outdated\t'A Machine is outdated, or the planned change would replace one'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'Machines are to be removed because fewer replicas are desired'
warning\t'The report has a warning or an error'
stale\t'A controller has not yet observed the latest spec of an object'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l allow -d 'Make an exception to --fail-on for something that you intend, such as removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l cluster -d 'The kubeconfig cluster to use (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l username -d 'A user name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l as-group -d 'A group to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l as-user-extra -d 'An extra field of the user to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l certificate-authority -d 'The CA certificate to check the server\'s certificate with' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l request-timeout -d 'How long one request may take, such as 30s. 0 means no limit [default: give up after 20s without an answer]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s v -l v -d 'At level 1 or higher, print each request to standard error, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l show-secrets -d 'Print passwords, tokens and other values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s h -l help -d 'Print help'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s V -l version -d 'Print version'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "overview" -d 'Show which Clusters need attention, their versions, and the Machines to be replaced'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "rollout" -d 'Show why each Machine will be replaced, in what order, and what blocks the rollout'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "versions" -d 'Show the desired and running Kubernetes versions, and any version skew violation'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "remediation" -d 'Show which Machines a MachineHealthCheck will replace, and when'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "plan" -d 'Show what a change would do to the Machines, before it is applied'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "history" -d 'Show which Machines were replaced recently, and why'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "snapshot" -d 'Save the Cluster API objects with their secrets masked, to explain them later'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "completion" -d 'Print a script for tab completion'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "options" -d 'List the kubectl connection flags that every command takes'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "help" -d 'Explain a command, or what a finding means and what to do about it'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s n -l namespace -d 'The namespace [default: that of the kubeconfig context; with --from, all]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s A -l all-namespaces -d 'Look in all namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s l -l selector -d 'Only the Clusters with these labels, such as env=prod' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l from -d 'Read exported objects or a snapshot, and connect to no cluster. Takes a file, a folder, or - for standard input. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l workload-context -d 'The kubeconfig context of one Cluster\'s workload cluster, to check whether a PodDisruptionBudget would block a drain' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l workload-from -d 'Like --workload-context, from an export of the Nodes, Namespaces, PodDisruptionBudgets and Pods. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s o -l output -d 'The output format. The default is text, and wide is text with whole tables and diffs' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l at -d 'Report as of this time, such as 2026-12-25T10:00:00Z [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l capi-version -d 'The Cluster API release that is running, such as v1.14.0 [default: detected]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l stall-after -d 'Report a rollout, a scaling or a deletion as blocked after this long without progress' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l fail-on -d 'Exit 1 if one of these conditions holds, and 2 if that cannot be checked. Separate them with commas' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown. Use it for pull requests'
refused\t'The API server would reject the planned change'
removed\t'The planned change would delete a Cluster, or a control plane, MachineDeployment or MachinePool that has Machines'
skew\t'The Kubernetes versions in a Cluster violate the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'The report has an error'
unknown\t'It is not known whether a Machine is up to date, or what a change would do'
outdated\t'A Machine is outdated, or the planned change would replace one'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'Machines are to be removed because fewer replicas are desired'
warning\t'The report has a warning or an error'
stale\t'A controller has not yet observed the latest spec of an object'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l allow -d 'Make an exception to --fail-on for something that you intend, such as removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l cluster -d 'The kubeconfig cluster to use (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l username -d 'A user name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l as-group -d 'A group to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l as-user-extra -d 'An extra field of the user to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l certificate-authority -d 'The CA certificate to check the server\'s certificate with' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l request-timeout -d 'How long one request may take, such as 30s. 0 means no limit [default: give up after 20s without an answer]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s v -l v -d 'At level 1 or higher, print each request to standard error, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l show-secrets -d 'Print passwords, tokens and other values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s h -l help -d 'Print help'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l timeout -d 'With --wait: exit 1 after this long. 0 checks once' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l for-version -d 'With --wait: also wait until the spec has this Kubernetes version, as after a push to Git' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s n -l namespace -d 'The namespace [default: that of the kubeconfig context; with --from, all]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s A -l all-namespaces -d 'Look in all namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s l -l selector -d 'Only the Clusters with these labels, such as env=prod' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l from -d 'Read exported objects or a snapshot, and connect to no cluster. Takes a file, a folder, or - for standard input. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l workload-context -d 'The kubeconfig context of one Cluster\'s workload cluster, to check whether a PodDisruptionBudget would block a drain' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l workload-from -d 'Like --workload-context, from an export of the Nodes, Namespaces, PodDisruptionBudgets and Pods. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s o -l output -d 'The output format. The default is text, and wide is text with whole tables and diffs' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l at -d 'Report as of this time, such as 2026-12-25T10:00:00Z [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l capi-version -d 'The Cluster API release that is running, such as v1.14.0 [default: detected]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l stall-after -d 'Report a rollout, a scaling or a deletion as blocked after this long without progress' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l fail-on -d 'Exit 1 if one of these conditions holds, and 2 if that cannot be checked. Separate them with commas' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown. Use it for pull requests'
refused\t'The API server would reject the planned change'
removed\t'The planned change would delete a Cluster, or a control plane, MachineDeployment or MachinePool that has Machines'
skew\t'The Kubernetes versions in a Cluster violate the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'The report has an error'
unknown\t'It is not known whether a Machine is up to date, or what a change would do'
outdated\t'A Machine is outdated, or the planned change would replace one'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'Machines are to be removed because fewer replicas are desired'
warning\t'The report has a warning or an error'
stale\t'A controller has not yet observed the latest spec of an object'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l allow -d 'Make an exception to --fail-on for something that you intend, such as removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l cluster -d 'The kubeconfig cluster to use (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l username -d 'A user name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l as-group -d 'A group to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l as-user-extra -d 'An extra field of the user to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l certificate-authority -d 'The CA certificate to check the server\'s certificate with' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l request-timeout -d 'How long one request may take, such as 30s. 0 means no limit [default: give up after 20s without an answer]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s v -l v -d 'At level 1 or higher, print each request to standard error, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l wait -d 'Wait until all Machines are up to date and ready, and then print the report'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s w -l watch -d 'Keep the report up to date until Ctrl-C. In a pipe or a file, print a line for each change'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l show-secrets -d 'Print passwords, tokens and other values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s h -l help -d 'Print help'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s n -l namespace -d 'The namespace [default: that of the kubeconfig context; with --from, all]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s A -l all-namespaces -d 'Look in all namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s l -l selector -d 'Only the Clusters with these labels, such as env=prod' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l from -d 'Read exported objects or a snapshot, and connect to no cluster. Takes a file, a folder, or - for standard input. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l workload-context -d 'The kubeconfig context of one Cluster\'s workload cluster, to check whether a PodDisruptionBudget would block a drain' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l workload-from -d 'Like --workload-context, from an export of the Nodes, Namespaces, PodDisruptionBudgets and Pods. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s o -l output -d 'The output format. The default is text, and wide is text with whole tables and diffs' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l at -d 'Report as of this time, such as 2026-12-25T10:00:00Z [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l capi-version -d 'The Cluster API release that is running, such as v1.14.0 [default: detected]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l stall-after -d 'Report a rollout, a scaling or a deletion as blocked after this long without progress' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l fail-on -d 'Exit 1 if one of these conditions holds, and 2 if that cannot be checked. Separate them with commas' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown. Use it for pull requests'
refused\t'The API server would reject the planned change'
removed\t'The planned change would delete a Cluster, or a control plane, MachineDeployment or MachinePool that has Machines'
skew\t'The Kubernetes versions in a Cluster violate the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'The report has an error'
unknown\t'It is not known whether a Machine is up to date, or what a change would do'
outdated\t'A Machine is outdated, or the planned change would replace one'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'Machines are to be removed because fewer replicas are desired'
warning\t'The report has a warning or an error'
stale\t'A controller has not yet observed the latest spec of an object'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l allow -d 'Make an exception to --fail-on for something that you intend, such as removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l cluster -d 'The kubeconfig cluster to use (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l username -d 'A user name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l as-group -d 'A group to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l as-user-extra -d 'An extra field of the user to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l certificate-authority -d 'The CA certificate to check the server\'s certificate with' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l request-timeout -d 'How long one request may take, such as 30s. 0 means no limit [default: give up after 20s without an answer]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s v -l v -d 'At level 1 or higher, print each request to standard error, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l show-secrets -d 'Print passwords, tokens and other values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s h -l help -d 'Print help'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s n -l namespace -d 'The namespace [default: that of the kubeconfig context; with --from, all]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s A -l all-namespaces -d 'Look in all namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s l -l selector -d 'Only the Clusters with these labels, such as env=prod' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l from -d 'Read exported objects or a snapshot, and connect to no cluster. Takes a file, a folder, or - for standard input. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l workload-context -d 'The kubeconfig context of one Cluster\'s workload cluster, to check whether a PodDisruptionBudget would block a drain' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l workload-from -d 'Like --workload-context, from an export of the Nodes, Namespaces, PodDisruptionBudgets and Pods. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s o -l output -d 'The output format. The default is text, and wide is text with whole tables and diffs' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l at -d 'Report as of this time, such as 2026-12-25T10:00:00Z [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l capi-version -d 'The Cluster API release that is running, such as v1.14.0 [default: detected]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l stall-after -d 'Report a rollout, a scaling or a deletion as blocked after this long without progress' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l fail-on -d 'Exit 1 if one of these conditions holds, and 2 if that cannot be checked. Separate them with commas' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown. Use it for pull requests'
refused\t'The API server would reject the planned change'
removed\t'The planned change would delete a Cluster, or a control plane, MachineDeployment or MachinePool that has Machines'
skew\t'The Kubernetes versions in a Cluster violate the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'The report has an error'
unknown\t'It is not known whether a Machine is up to date, or what a change would do'
outdated\t'A Machine is outdated, or the planned change would replace one'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'Machines are to be removed because fewer replicas are desired'
warning\t'The report has a warning or an error'
stale\t'A controller has not yet observed the latest spec of an object'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l allow -d 'Make an exception to --fail-on for something that you intend, such as removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l cluster -d 'The kubeconfig cluster to use (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l username -d 'A user name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l as-group -d 'A group to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l as-user-extra -d 'An extra field of the user to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l certificate-authority -d 'The CA certificate to check the server\'s certificate with' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l request-timeout -d 'How long one request may take, such as 30s. 0 means no limit [default: give up after 20s without an answer]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s v -l v -d 'At level 1 or higher, print each request to standard error, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l show-secrets -d 'Print passwords, tokens and other values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s h -l help -d 'Print help'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s f -l filename -d 'The manifests to plan: a file, a folder, or - for standard input. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s k -l kustomize -d 'Plan what kubectl kustomize builds from this folder. Can be repeated' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l base -d 'Compare with these old manifests, and connect to no cluster. Takes the same paths as -f' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l base-ref -d 'Like --base, but take the old manifests from Git, at the merge base of REV and HEAD' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l field-manager -d 'The field manager that would apply the manifests [default: inferred from each object]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l to-version -d 'Plan an upgrade to this Kubernetes version, step by step' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l upgrade-capi -d 'Plan an upgrade of Cluster API itself to this release. Covers all namespaces unless -n is given' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s n -l namespace -d 'The namespace [default: that of the kubeconfig context; with --from, all]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s A -l all-namespaces -d 'Look in all namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s l -l selector -d 'Only the Clusters with these labels, such as env=prod' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l from -d 'Read exported objects or a snapshot, and connect to no cluster. Takes a file, a folder, or - for standard input. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l workload-context -d 'The kubeconfig context of one Cluster\'s workload cluster, to check whether a PodDisruptionBudget would block a drain' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l workload-from -d 'Like --workload-context, from an export of the Nodes, Namespaces, PodDisruptionBudgets and Pods. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s o -l output -d 'The output format. The default is text, and wide is text with whole tables and diffs' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l at -d 'Report as of this time, such as 2026-12-25T10:00:00Z [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l capi-version -d 'The Cluster API release that is running, such as v1.14.0 [default: detected]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l stall-after -d 'Report a rollout, a scaling or a deletion as blocked after this long without progress' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l fail-on -d 'Exit 1 if one of these conditions holds, and 2 if that cannot be checked. Separate them with commas' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown. Use it for pull requests'
refused\t'The API server would reject the planned change'
removed\t'The planned change would delete a Cluster, or a control plane, MachineDeployment or MachinePool that has Machines'
skew\t'The Kubernetes versions in a Cluster violate the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'The report has an error'
unknown\t'It is not known whether a Machine is up to date, or what a change would do'
outdated\t'A Machine is outdated, or the planned change would replace one'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'Machines are to be removed because fewer replicas are desired'
warning\t'The report has a warning or an error'
stale\t'A controller has not yet observed the latest spec of an object'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l allow -d 'Make an exception to --fail-on for something that you intend, such as removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l cluster -d 'The kubeconfig cluster to use (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l username -d 'A user name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l as-group -d 'A group to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l as-user-extra -d 'An extra field of the user to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l certificate-authority -d 'The CA certificate to check the server\'s certificate with' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l request-timeout -d 'How long one request may take, such as 30s. 0 means no limit [default: give up after 20s without an answer]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s v -l v -d 'At level 1 or higher, print each request to standard error, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s R -l recursive -d 'Also read the subfolders of -f. --base, --base-ref and --prune always do'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l prune -d 'Assume that objects which have left the manifests are deleted, as Helm does, and as Flux and Argo CD do when they prune'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l workers-each-minor -d 'With --to-version: upgrade the workers after every minor version, so that they can scale and be remediated during the upgrade'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l show-secrets -d 'Print passwords, tokens and other values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s h -l help -d 'Print help'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l since -d 'Only go back this far, such as 12h or 7d [default: as far as the objects show]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l base -d 'An earlier snapshot or export, to also show the Machines deleted since. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s n -l namespace -d 'The namespace [default: that of the kubeconfig context; with --from, all]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s A -l all-namespaces -d 'Look in all namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s l -l selector -d 'Only the Clusters with these labels, such as env=prod' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l from -d 'Read exported objects or a snapshot, and connect to no cluster. Takes a file, a folder, or - for standard input. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l workload-context -d 'The kubeconfig context of one Cluster\'s workload cluster, to check whether a PodDisruptionBudget would block a drain' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l workload-from -d 'Like --workload-context, from an export of the Nodes, Namespaces, PodDisruptionBudgets and Pods. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s o -l output -d 'The output format. The default is text, and wide is text with whole tables and diffs' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l at -d 'Report as of this time, such as 2026-12-25T10:00:00Z [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l capi-version -d 'The Cluster API release that is running, such as v1.14.0 [default: detected]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l stall-after -d 'Report a rollout, a scaling or a deletion as blocked after this long without progress' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l fail-on -d 'Exit 1 if one of these conditions holds, and 2 if that cannot be checked. Separate them with commas' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown. Use it for pull requests'
refused\t'The API server would reject the planned change'
removed\t'The planned change would delete a Cluster, or a control plane, MachineDeployment or MachinePool that has Machines'
skew\t'The Kubernetes versions in a Cluster violate the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'The report has an error'
unknown\t'It is not known whether a Machine is up to date, or what a change would do'
outdated\t'A Machine is outdated, or the planned change would replace one'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'Machines are to be removed because fewer replicas are desired'
warning\t'The report has a warning or an error'
stale\t'A controller has not yet observed the latest spec of an object'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l allow -d 'Make an exception to --fail-on for something that you intend, such as removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l cluster -d 'The kubeconfig cluster to use (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l username -d 'A user name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l as-group -d 'A group to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l as-user-extra -d 'An extra field of the user to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l certificate-authority -d 'The CA certificate to check the server\'s certificate with' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l request-timeout -d 'How long one request may take, such as 30s. 0 means no limit [default: give up after 20s without an answer]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s v -l v -d 'At level 1 or higher, print each request to standard error, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l show-secrets -d 'Print passwords, tokens and other values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s h -l help -d 'Print help'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s n -l namespace -d 'The namespace [default: that of the kubeconfig context; with --from, all]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s A -l all-namespaces -d 'Look in all namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s l -l selector -d 'Only the Clusters with these labels, such as env=prod' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l from -d 'Read exported objects or a snapshot, and connect to no cluster. Takes a file, a folder, or - for standard input. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l workload-context -d 'The kubeconfig context of one Cluster\'s workload cluster, to check whether a PodDisruptionBudget would block a drain' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l workload-from -d 'Like --workload-context, from an export of the Nodes, Namespaces, PodDisruptionBudgets and Pods. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s o -l output -d 'The output format. The default is text, and wide is text with whole tables and diffs' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l at -d 'Report as of this time, such as 2026-12-25T10:00:00Z [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l capi-version -d 'The Cluster API release that is running, such as v1.14.0 [default: detected]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l stall-after -d 'Report a rollout, a scaling or a deletion as blocked after this long without progress' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l fail-on -d 'Exit 1 if one of these conditions holds, and 2 if that cannot be checked. Separate them with commas' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown. Use it for pull requests'
refused\t'The API server would reject the planned change'
removed\t'The planned change would delete a Cluster, or a control plane, MachineDeployment or MachinePool that has Machines'
skew\t'The Kubernetes versions in a Cluster violate the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'The report has an error'
unknown\t'It is not known whether a Machine is up to date, or what a change would do'
outdated\t'A Machine is outdated, or the planned change would replace one'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'Machines are to be removed because fewer replicas are desired'
warning\t'The report has a warning or an error'
stale\t'A controller has not yet observed the latest spec of an object'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l allow -d 'Make an exception to --fail-on for something that you intend, such as removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l cluster -d 'The kubeconfig cluster to use (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l username -d 'A user name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l as-group -d 'A group to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l as-user-extra -d 'An extra field of the user to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l certificate-authority -d 'The CA certificate to check the server\'s certificate with' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l request-timeout -d 'How long one request may take, such as 30s. 0 means no limit [default: give up after 20s without an answer]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s v -l v -d 'At level 1 or higher, print each request to standard error, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l show-secrets -d 'Print passwords, tokens and other values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s h -l help -d 'Print help'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s n -l namespace -d 'The namespace [default: that of the kubeconfig context; with --from, all]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s A -l all-namespaces -d 'Look in all namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s l -l selector -d 'Only the Clusters with these labels, such as env=prod' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l from -d 'Read exported objects or a snapshot, and connect to no cluster. Takes a file, a folder, or - for standard input. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l workload-context -d 'The kubeconfig context of one Cluster\'s workload cluster, to check whether a PodDisruptionBudget would block a drain' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l workload-from -d 'Like --workload-context, from an export of the Nodes, Namespaces, PodDisruptionBudgets and Pods. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s o -l output -d 'The output format. The default is text, and wide is text with whole tables and diffs' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l at -d 'Report as of this time, such as 2026-12-25T10:00:00Z [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l capi-version -d 'The Cluster API release that is running, such as v1.14.0 [default: detected]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l stall-after -d 'Report a rollout, a scaling or a deletion as blocked after this long without progress' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l fail-on -d 'Exit 1 if one of these conditions holds, and 2 if that cannot be checked. Separate them with commas' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown. Use it for pull requests'
refused\t'The API server would reject the planned change'
removed\t'The planned change would delete a Cluster, or a control plane, MachineDeployment or MachinePool that has Machines'
skew\t'The Kubernetes versions in a Cluster violate the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'The report has an error'
unknown\t'It is not known whether a Machine is up to date, or what a change would do'
outdated\t'A Machine is outdated, or the planned change would replace one'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'Machines are to be removed because fewer replicas are desired'
warning\t'The report has a warning or an error'
stale\t'A controller has not yet observed the latest spec of an object'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l allow -d 'Make an exception to --fail-on for something that you intend, such as removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l cluster -d 'The kubeconfig cluster to use (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l username -d 'A user name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l as-group -d 'A group to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l as-user-extra -d 'An extra field of the user to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l certificate-authority -d 'The CA certificate to check the server\'s certificate with' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l request-timeout -d 'How long one request may take, such as 30s. 0 means no limit [default: give up after 20s without an answer]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s v -l v -d 'At level 1 or higher, print each request to standard error, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l show-secrets -d 'Print passwords, tokens and other values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s h -l help -d 'Print help'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -s n -l namespace -d 'The namespace [default: that of the kubeconfig context; with --from, all]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -s A -l all-namespaces -d 'Look in all namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -s l -l selector -d 'Only the Clusters with these labels, such as env=prod' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l from -d 'Read exported objects or a snapshot, and connect to no cluster. Takes a file, a folder, or - for standard input. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l workload-context -d 'The kubeconfig context of one Cluster\'s workload cluster, to check whether a PodDisruptionBudget would block a drain' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l workload-from -d 'Like --workload-context, from an export of the Nodes, Namespaces, PodDisruptionBudgets and Pods. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -s o -l output -d 'The output format. The default is text, and wide is text with whole tables and diffs' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l at -d 'Report as of this time, such as 2026-12-25T10:00:00Z [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l capi-version -d 'The Cluster API release that is running, such as v1.14.0 [default: detected]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l stall-after -d 'Report a rollout, a scaling or a deletion as blocked after this long without progress' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l fail-on -d 'Exit 1 if one of these conditions holds, and 2 if that cannot be checked. Separate them with commas' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown. Use it for pull requests'
refused\t'The API server would reject the planned change'
removed\t'The planned change would delete a Cluster, or a control plane, MachineDeployment or MachinePool that has Machines'
skew\t'The Kubernetes versions in a Cluster violate the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'The report has an error'
unknown\t'It is not known whether a Machine is up to date, or what a change would do'
outdated\t'A Machine is outdated, or the planned change would replace one'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'Machines are to be removed because fewer replicas are desired'
warning\t'The report has a warning or an error'
stale\t'A controller has not yet observed the latest spec of an object'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l allow -d 'Make an exception to --fail-on for something that you intend, such as removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l cluster -d 'The kubeconfig cluster to use (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l username -d 'A user name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l as-group -d 'A group to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l as-user-extra -d 'An extra field of the user to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l certificate-authority -d 'The CA certificate to check the server\'s certificate with' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l request-timeout -d 'How long one request may take, such as 30s. 0 means no limit [default: give up after 20s without an answer]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -s v -l v -d 'At level 1 or higher, print each request to standard error, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -l show-secrets -d 'Print passwords, tokens and other values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand options" -s h -l help -d 'Print help'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s n -l namespace -d 'The namespace [default: that of the kubeconfig context; with --from, all]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s A -l all-namespaces -d 'Look in all namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s l -l selector -d 'Only the Clusters with these labels, such as env=prod' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l from -d 'Read exported objects or a snapshot, and connect to no cluster. Takes a file, a folder, or - for standard input. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l workload-context -d 'The kubeconfig context of one Cluster\'s workload cluster, to check whether a PodDisruptionBudget would block a drain' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l workload-from -d 'Like --workload-context, from an export of the Nodes, Namespaces, PodDisruptionBudgets and Pods. Can be repeated' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s o -l output -d 'The output format. The default is text, and wide is text with whole tables and diffs' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l at -d 'Report as of this time, such as 2026-12-25T10:00:00Z [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l capi-version -d 'The Cluster API release that is running, such as v1.14.0 [default: detected]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l stall-after -d 'Report a rollout, a scaling or a deletion as blocked after this long without progress' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l fail-on -d 'Exit 1 if one of these conditions holds, and 2 if that cannot be checked. Separate them with commas' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown. Use it for pull requests'
refused\t'The API server would reject the planned change'
removed\t'The planned change would delete a Cluster, or a control plane, MachineDeployment or MachinePool that has Machines'
skew\t'The Kubernetes versions in a Cluster violate the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'The report has an error'
unknown\t'It is not known whether a Machine is up to date, or what a change would do'
outdated\t'A Machine is outdated, or the planned change would replace one'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'Machines are to be removed because fewer replicas are desired'
warning\t'The report has a warning or an error'
stale\t'A controller has not yet observed the latest spec of an object'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l allow -d 'Make an exception to --fail-on for something that you intend, such as removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l cluster -d 'The kubeconfig cluster to use (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l username -d 'A user name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l as-group -d 'A group to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l as-user-extra -d 'An extra field of the user to impersonate. Can be repeated' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l certificate-authority -d 'The CA certificate to check the server\'s certificate with' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l request-timeout -d 'How long one request may take, such as 30s. 0 means no limit [default: give up after 20s without an answer]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s v -l v -d 'At level 1 or higher, print each request to standard error, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l show-secrets -d 'Print passwords, tokens and other values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s h -l help -d 'Print help'
