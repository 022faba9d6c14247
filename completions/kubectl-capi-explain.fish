# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_kubectl_capi_explain_global_optspecs
    string join \n n/namespace= A/all-namespaces= l/selector= from= workload-context= workload-from= o/output= at= capi-version= stall-after= fail-on= allow= show-secrets kubeconfig= context= cluster= user= s/server= token= username= password= as= as-group= as-uid= as-user-extra= certificate-authority= client-certificate= client-key= tls-server-name= insecure-skip-tls-verify= disable-compression= request-timeout= v/v= warnings-as-errors= cache-dir= kuberc= log-flush-frequency= profile= profile-output= vmodule= match-server-version= h/help V/version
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

complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s n -l namespace -d 'The namespace [default: the context\'s; with --from, every one in the files]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s A -l all-namespaces -d 'All namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s l -l selector -d 'Only Clusters with these labels' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l from -d 'Read objects or a snapshot from a file, a folder or -, and make no connection; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l workload-context -d 'For one Cluster: also check the disruption budgets of this kubeconfig context, its workload cluster' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l workload-from -d 'As --workload-context, from exported Nodes, Namespaces, budgets and Pods; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s o -l output -d 'The format [default: text for people]' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l at -d 'Judge as of this RFC 3339 time [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l capi-version -d 'The Cluster API release that is running, instead of the detected one' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l stall-after -d 'How long a group with work to do may make no progress before it is called blocked' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l fail-on -d 'Exit 1 if the report holds one of these or a finding with this code, and 2 if it could not see all that it needs' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown'
refused\t'The API server would turn a change down'
removed\t'A Cluster, or a group that has Machines, would be deleted'
skew\t'Kubernetes versions break the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'A finding is an error'
unknown\t'A verdict, or the effect of a change, is not known'
outdated\t'A Machine is to be replaced'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'A group is to lose Machines by its replicas'
warning\t'A finding is a warning or an error'
stale\t'A controller has not yet seen an object\'s latest spec'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l allow -d 'Let --fail-on pass what is intended, as in removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l context -d 'The kubeconfig context' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l cluster -d 'The kubeconfig cluster (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l user -d 'The kubeconfig user' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l token -d 'A bearer token' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l username -d 'A name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l as-group -d 'A group to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l client-certificate -d 'A client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l request-timeout -d 'The limit for each request, such as 30s; 0 for none [default: give up after 20s of silence]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s v -l v -d 'From level 1, print each request to stderr, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -l show-secrets -d 'Print values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -s V -l version -d 'Print version'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "overview" -d 'The version summary, skew violations and the Machines to be replaced, together'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "rollout" -d 'Why each Machine would be replaced, in what order, and what holds it up'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "versions" -d 'What is wanted and what runs, and whether that breaks the skew policy'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "remediation" -d 'Which Machines a health check will replace, and when'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "plan" -d 'What a change would do, before it is applied'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "history" -d 'Which Machines were replaced lately, and why'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "snapshot" -d 'Save the objects with their secrets masked, to explain them later or elsewhere'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "completion" -d 'Print a completion script'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_needs_command" -f -a "help" -d 'Explain a command, or the cause and the remedy of a finding'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s n -l namespace -d 'The namespace [default: the context\'s; with --from, every one in the files]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s A -l all-namespaces -d 'All namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s l -l selector -d 'Only Clusters with these labels' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l from -d 'Read objects or a snapshot from a file, a folder or -, and make no connection; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l workload-context -d 'For one Cluster: also check the disruption budgets of this kubeconfig context, its workload cluster' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l workload-from -d 'As --workload-context, from exported Nodes, Namespaces, budgets and Pods; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s o -l output -d 'The format [default: text for people]' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l at -d 'Judge as of this RFC 3339 time [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l capi-version -d 'The Cluster API release that is running, instead of the detected one' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l stall-after -d 'How long a group with work to do may make no progress before it is called blocked' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l fail-on -d 'Exit 1 if the report holds one of these or a finding with this code, and 2 if it could not see all that it needs' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown'
refused\t'The API server would turn a change down'
removed\t'A Cluster, or a group that has Machines, would be deleted'
skew\t'Kubernetes versions break the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'A finding is an error'
unknown\t'A verdict, or the effect of a change, is not known'
outdated\t'A Machine is to be replaced'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'A group is to lose Machines by its replicas'
warning\t'A finding is a warning or an error'
stale\t'A controller has not yet seen an object\'s latest spec'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l allow -d 'Let --fail-on pass what is intended, as in removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l context -d 'The kubeconfig context' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l cluster -d 'The kubeconfig cluster (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l user -d 'The kubeconfig user' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l token -d 'A bearer token' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l username -d 'A name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l as-group -d 'A group to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l client-certificate -d 'A client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l request-timeout -d 'The limit for each request, such as 30s; 0 for none [default: give up after 20s of silence]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s v -l v -d 'From level 1, print each request to stderr, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -l show-secrets -d 'Print values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand overview" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l timeout -d 'How long to wait; 0 looks once' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l for-version -d 'Also wait until this Kubernetes version is the desired one, of the Cluster or the group' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s n -l namespace -d 'The namespace [default: the context\'s; with --from, every one in the files]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s A -l all-namespaces -d 'All namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s l -l selector -d 'Only Clusters with these labels' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l from -d 'Read objects or a snapshot from a file, a folder or -, and make no connection; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l workload-context -d 'For one Cluster: also check the disruption budgets of this kubeconfig context, its workload cluster' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l workload-from -d 'As --workload-context, from exported Nodes, Namespaces, budgets and Pods; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s o -l output -d 'The format [default: text for people]' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l at -d 'Judge as of this RFC 3339 time [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l capi-version -d 'The Cluster API release that is running, instead of the detected one' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l stall-after -d 'How long a group with work to do may make no progress before it is called blocked' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l fail-on -d 'Exit 1 if the report holds one of these or a finding with this code, and 2 if it could not see all that it needs' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown'
refused\t'The API server would turn a change down'
removed\t'A Cluster, or a group that has Machines, would be deleted'
skew\t'Kubernetes versions break the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'A finding is an error'
unknown\t'A verdict, or the effect of a change, is not known'
outdated\t'A Machine is to be replaced'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'A group is to lose Machines by its replicas'
warning\t'A finding is a warning or an error'
stale\t'A controller has not yet seen an object\'s latest spec'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l allow -d 'Let --fail-on pass what is intended, as in removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l context -d 'The kubeconfig context' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l cluster -d 'The kubeconfig cluster (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l user -d 'The kubeconfig user' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l token -d 'A bearer token' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l username -d 'A name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l as-group -d 'A group to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l client-certificate -d 'A client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l request-timeout -d 'The limit for each request, such as 30s; 0 for none [default: give up after 20s of silence]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s v -l v -d 'From level 1, print each request to stderr, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l wait -d 'Return once nothing is outdated, every status is fresh and every group is ready'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s w -l watch -d 'Keep the report current until Ctrl-C; in a pipe or a file, print a line for each change'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -l show-secrets -d 'Print values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand rollout" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s n -l namespace -d 'The namespace [default: the context\'s; with --from, every one in the files]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s A -l all-namespaces -d 'All namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s l -l selector -d 'Only Clusters with these labels' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l from -d 'Read objects or a snapshot from a file, a folder or -, and make no connection; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l workload-context -d 'For one Cluster: also check the disruption budgets of this kubeconfig context, its workload cluster' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l workload-from -d 'As --workload-context, from exported Nodes, Namespaces, budgets and Pods; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s o -l output -d 'The format [default: text for people]' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l at -d 'Judge as of this RFC 3339 time [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l capi-version -d 'The Cluster API release that is running, instead of the detected one' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l stall-after -d 'How long a group with work to do may make no progress before it is called blocked' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l fail-on -d 'Exit 1 if the report holds one of these or a finding with this code, and 2 if it could not see all that it needs' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown'
refused\t'The API server would turn a change down'
removed\t'A Cluster, or a group that has Machines, would be deleted'
skew\t'Kubernetes versions break the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'A finding is an error'
unknown\t'A verdict, or the effect of a change, is not known'
outdated\t'A Machine is to be replaced'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'A group is to lose Machines by its replicas'
warning\t'A finding is a warning or an error'
stale\t'A controller has not yet seen an object\'s latest spec'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l allow -d 'Let --fail-on pass what is intended, as in removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l context -d 'The kubeconfig context' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l cluster -d 'The kubeconfig cluster (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l user -d 'The kubeconfig user' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l token -d 'A bearer token' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l username -d 'A name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l as-group -d 'A group to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l client-certificate -d 'A client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l request-timeout -d 'The limit for each request, such as 30s; 0 for none [default: give up after 20s of silence]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s v -l v -d 'From level 1, print each request to stderr, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -l show-secrets -d 'Print values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand versions" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s n -l namespace -d 'The namespace [default: the context\'s; with --from, every one in the files]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s A -l all-namespaces -d 'All namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s l -l selector -d 'Only Clusters with these labels' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l from -d 'Read objects or a snapshot from a file, a folder or -, and make no connection; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l workload-context -d 'For one Cluster: also check the disruption budgets of this kubeconfig context, its workload cluster' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l workload-from -d 'As --workload-context, from exported Nodes, Namespaces, budgets and Pods; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s o -l output -d 'The format [default: text for people]' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l at -d 'Judge as of this RFC 3339 time [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l capi-version -d 'The Cluster API release that is running, instead of the detected one' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l stall-after -d 'How long a group with work to do may make no progress before it is called blocked' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l fail-on -d 'Exit 1 if the report holds one of these or a finding with this code, and 2 if it could not see all that it needs' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown'
refused\t'The API server would turn a change down'
removed\t'A Cluster, or a group that has Machines, would be deleted'
skew\t'Kubernetes versions break the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'A finding is an error'
unknown\t'A verdict, or the effect of a change, is not known'
outdated\t'A Machine is to be replaced'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'A group is to lose Machines by its replicas'
warning\t'A finding is a warning or an error'
stale\t'A controller has not yet seen an object\'s latest spec'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l allow -d 'Let --fail-on pass what is intended, as in removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l context -d 'The kubeconfig context' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l cluster -d 'The kubeconfig cluster (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l user -d 'The kubeconfig user' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l token -d 'A bearer token' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l username -d 'A name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l as-group -d 'A group to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l client-certificate -d 'A client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l request-timeout -d 'The limit for each request, such as 30s; 0 for none [default: give up after 20s of silence]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s v -l v -d 'From level 1, print each request to stderr, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -l show-secrets -d 'Print values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand remediation" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s f -l filename -d 'Manifests to apply: a file, a folder or -; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s k -l kustomize -d 'As -f, with what kubectl kustomize makes of this folder; repeats' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l base -d 'The manifests as they were: a file, a folder or -, in place of a connection; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l base-ref -d 'As --base, with the paths of -f and -k as they were at Git\'s merge base of REV and HEAD' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l field-manager -d 'The field manager that applies the manifests [default: inferred from each object]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l to-version -d 'The legal path to this Kubernetes version' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l upgrade-capi -d 'What this Cluster API release would replace with no manifest changed; all namespaces unless -n is given' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s n -l namespace -d 'The namespace [default: the context\'s; with --from, every one in the files]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s A -l all-namespaces -d 'All namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s l -l selector -d 'Only Clusters with these labels' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l from -d 'Read objects or a snapshot from a file, a folder or -, and make no connection; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l workload-context -d 'For one Cluster: also check the disruption budgets of this kubeconfig context, its workload cluster' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l workload-from -d 'As --workload-context, from exported Nodes, Namespaces, budgets and Pods; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s o -l output -d 'The format [default: text for people]' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l at -d 'Judge as of this RFC 3339 time [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l capi-version -d 'The Cluster API release that is running, instead of the detected one' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l stall-after -d 'How long a group with work to do may make no progress before it is called blocked' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l fail-on -d 'Exit 1 if the report holds one of these or a finding with this code, and 2 if it could not see all that it needs' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown'
refused\t'The API server would turn a change down'
removed\t'A Cluster, or a group that has Machines, would be deleted'
skew\t'Kubernetes versions break the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'A finding is an error'
unknown\t'A verdict, or the effect of a change, is not known'
outdated\t'A Machine is to be replaced'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'A group is to lose Machines by its replicas'
warning\t'A finding is a warning or an error'
stale\t'A controller has not yet seen an object\'s latest spec'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l allow -d 'Let --fail-on pass what is intended, as in removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l context -d 'The kubeconfig context' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l cluster -d 'The kubeconfig cluster (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l user -d 'The kubeconfig user' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l token -d 'A bearer token' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l username -d 'A name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l as-group -d 'A group to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l client-certificate -d 'A client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l request-timeout -d 'The limit for each request, such as 30s; 0 for none [default: give up after 20s of silence]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s v -l v -d 'From level 1, print each request to stderr, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s R -l recursive -d 'Also read the subfolders of -f, as --base and --prune do'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l prune -d 'The applier also deletes those of its objects that -f no longer has'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l workers-each-minor -d 'With --to-version: move the workers after each minor, so that they can scale and be remediated on the way'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -l show-secrets -d 'Print values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand plan" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l since -d 'Only the rollouts of this last stretch, such as 12h or 7d [default: all that the objects show]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l base -d 'An earlier snapshot or export, to tell which Machines have gone since; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s n -l namespace -d 'The namespace [default: the context\'s; with --from, every one in the files]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s A -l all-namespaces -d 'All namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s l -l selector -d 'Only Clusters with these labels' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l from -d 'Read objects or a snapshot from a file, a folder or -, and make no connection; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l workload-context -d 'For one Cluster: also check the disruption budgets of this kubeconfig context, its workload cluster' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l workload-from -d 'As --workload-context, from exported Nodes, Namespaces, budgets and Pods; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s o -l output -d 'The format [default: text for people]' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l at -d 'Judge as of this RFC 3339 time [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l capi-version -d 'The Cluster API release that is running, instead of the detected one' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l stall-after -d 'How long a group with work to do may make no progress before it is called blocked' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l fail-on -d 'Exit 1 if the report holds one of these or a finding with this code, and 2 if it could not see all that it needs' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown'
refused\t'The API server would turn a change down'
removed\t'A Cluster, or a group that has Machines, would be deleted'
skew\t'Kubernetes versions break the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'A finding is an error'
unknown\t'A verdict, or the effect of a change, is not known'
outdated\t'A Machine is to be replaced'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'A group is to lose Machines by its replicas'
warning\t'A finding is a warning or an error'
stale\t'A controller has not yet seen an object\'s latest spec'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l allow -d 'Let --fail-on pass what is intended, as in removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l context -d 'The kubeconfig context' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l cluster -d 'The kubeconfig cluster (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l user -d 'The kubeconfig user' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l token -d 'A bearer token' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l username -d 'A name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l as-group -d 'A group to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l client-certificate -d 'A client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l request-timeout -d 'The limit for each request, such as 30s; 0 for none [default: give up after 20s of silence]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s v -l v -d 'From level 1, print each request to stderr, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -l show-secrets -d 'Print values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand history" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s n -l namespace -d 'The namespace [default: the context\'s; with --from, every one in the files]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s A -l all-namespaces -d 'All namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s l -l selector -d 'Only Clusters with these labels' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l from -d 'Read objects or a snapshot from a file, a folder or -, and make no connection; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l workload-context -d 'For one Cluster: also check the disruption budgets of this kubeconfig context, its workload cluster' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l workload-from -d 'As --workload-context, from exported Nodes, Namespaces, budgets and Pods; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s o -l output -d 'The format [default: text for people]' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l at -d 'Judge as of this RFC 3339 time [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l capi-version -d 'The Cluster API release that is running, instead of the detected one' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l stall-after -d 'How long a group with work to do may make no progress before it is called blocked' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l fail-on -d 'Exit 1 if the report holds one of these or a finding with this code, and 2 if it could not see all that it needs' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown'
refused\t'The API server would turn a change down'
removed\t'A Cluster, or a group that has Machines, would be deleted'
skew\t'Kubernetes versions break the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'A finding is an error'
unknown\t'A verdict, or the effect of a change, is not known'
outdated\t'A Machine is to be replaced'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'A group is to lose Machines by its replicas'
warning\t'A finding is a warning or an error'
stale\t'A controller has not yet seen an object\'s latest spec'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l allow -d 'Let --fail-on pass what is intended, as in removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l context -d 'The kubeconfig context' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l cluster -d 'The kubeconfig cluster (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l user -d 'The kubeconfig user' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l token -d 'A bearer token' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l username -d 'A name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l as-group -d 'A group to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l client-certificate -d 'A client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l request-timeout -d 'The limit for each request, such as 30s; 0 for none [default: give up after 20s of silence]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s v -l v -d 'From level 1, print each request to stderr, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -l show-secrets -d 'Print values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand snapshot" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s n -l namespace -d 'The namespace [default: the context\'s; with --from, every one in the files]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s A -l all-namespaces -d 'All namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s l -l selector -d 'Only Clusters with these labels' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l from -d 'Read objects or a snapshot from a file, a folder or -, and make no connection; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l workload-context -d 'For one Cluster: also check the disruption budgets of this kubeconfig context, its workload cluster' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l workload-from -d 'As --workload-context, from exported Nodes, Namespaces, budgets and Pods; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s o -l output -d 'The format [default: text for people]' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l at -d 'Judge as of this RFC 3339 time [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l capi-version -d 'The Cluster API release that is running, instead of the detected one' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l stall-after -d 'How long a group with work to do may make no progress before it is called blocked' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l fail-on -d 'Exit 1 if the report holds one of these or a finding with this code, and 2 if it could not see all that it needs' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown'
refused\t'The API server would turn a change down'
removed\t'A Cluster, or a group that has Machines, would be deleted'
skew\t'Kubernetes versions break the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'A finding is an error'
unknown\t'A verdict, or the effect of a change, is not known'
outdated\t'A Machine is to be replaced'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'A group is to lose Machines by its replicas'
warning\t'A finding is a warning or an error'
stale\t'A controller has not yet seen an object\'s latest spec'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l allow -d 'Let --fail-on pass what is intended, as in removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l context -d 'The kubeconfig context' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l cluster -d 'The kubeconfig cluster (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l user -d 'The kubeconfig user' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l token -d 'A bearer token' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l username -d 'A name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l as-group -d 'A group to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l client-certificate -d 'A client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l request-timeout -d 'The limit for each request, such as 30s; 0 for none [default: give up after 20s of silence]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s v -l v -d 'From level 1, print each request to stderr, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -l show-secrets -d 'Print values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand completion" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s n -l namespace -d 'The namespace [default: the context\'s; with --from, every one in the files]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s A -l all-namespaces -d 'All namespaces' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s l -l selector -d 'Only Clusters with these labels' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l from -d 'Read objects or a snapshot from a file, a folder or -, and make no connection; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l workload-context -d 'For one Cluster: also check the disruption budgets of this kubeconfig context, its workload cluster' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l workload-from -d 'As --workload-context, from exported Nodes, Namespaces, budgets and Pods; repeats' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s o -l output -d 'The format [default: text for people]' -r -f -a "wide\t''
json\t''
yaml\t''
markdown\t''
prometheus\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l at -d 'Judge as of this RFC 3339 time [default: now, or when the snapshot was taken]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l capi-version -d 'The Cluster API release that is running, instead of the detected one' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l stall-after -d 'How long a group with work to do may make no progress before it is called blocked' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l fail-on -d 'Exit 1 if the report holds one of these or a finding with this code, and 2 if it could not see all that it needs' -r -f -a "unsafe\t'Any of refused, removed, skew, blocker, error and unknown'
refused\t'The API server would turn a change down'
removed\t'A Cluster, or a group that has Machines, would be deleted'
skew\t'Kubernetes versions break the version skew policy'
blocker\t'Something keeps a rollout from finishing'
error\t'A finding is an error'
unknown\t'A verdict, or the effect of a change, is not known'
outdated\t'A Machine is to be replaced'
control-plane\t'A control plane Machine is to be replaced or removed'
scale-down\t'A group is to lose Machines by its replicas'
warning\t'A finding is a warning or an error'
stale\t'A controller has not yet seen an object\'s latest spec'"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l allow -d 'Let --fail-on pass what is intended, as in removed=md/old-pool or unknown=HelmRelease/web' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l kubeconfig -d 'The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l context -d 'The kubeconfig context' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l cluster -d 'The kubeconfig cluster (not a Cluster API Cluster)' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l user -d 'The kubeconfig user' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l token -d 'A bearer token' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l username -d 'A name for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l password -d 'A password for basic authentication' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l as -d 'A user to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l as-group -d 'A group to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l client-certificate -d 'A client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l tls-server-name -d 'The name to check the server\'s certificate against' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l disable-compression -d 'Do not ask for compressed responses' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l request-timeout -d 'The limit for each request, such as 30s; 0 for none [default: give up after 20s of silence]' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s v -l v -d 'From level 1, print each request to stderr, without credentials' -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l warnings-as-errors -d 'Exit 2 if the server sends a warning' -r -f -a "true\t''
false\t''"
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l cache-dir -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l kuberc -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l log-flush-frequency -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l profile -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l profile-output -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l vmodule -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l match-server-version -r
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -l show-secrets -d 'Print values that are masked by default'
complete -c kubectl-capi-explain -n "__fish_kubectl_capi_explain_using_subcommand help" -s h -l help -d 'Print help (see more with \'--help\')'
