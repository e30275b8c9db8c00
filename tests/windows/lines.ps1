# Holds that PowerShell and bash read each hook line as a call of its program with its arguments.
param([Parameter(Mandatory)] [string] $File)

Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'

# Runs the line, but with a stand-in for its program.
function Get-PowerShellWords([string] $Line) {
    $ExecutionContext.InvokeCommand.PreCommandLookupAction = {
        param([string] $Name, [System.Management.Automation.CommandLookupEventArgs] $Lookup)
        if ($Name -like '?:/*') { $Lookup.CommandScriptBlock = { @($Name) + $args }.GetNewClosure() }
    }
    & ([scriptblock]::Create($Line))
}

[object[]] $cases = Get-Content -Raw $File | ConvertFrom-Json
if (-not $cases) { throw "$File holds no lines" }
foreach ($case in $cases) {
    [string] $expected = (@($case.program) + $case.line.Split(' ')[-2..-1]) -join '|'
    [hashtable] $read = @{ PowerShell = Get-PowerShellWords $case.line; bash = bash -c "printf '%s\n' $($case.line)" }
    foreach ($shell in $read.Keys) {
        [string] $words = $read[$shell] -join '|'
        if ($words -cne $expected) { throw "$shell reads $($case.line) as $words" }
    }
}
"PowerShell $($PSVersionTable.PSVersion) and bash read all $($cases.Count) hook lines as they were meant"
