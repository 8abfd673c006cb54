//! The ways in which a command line names releases.

use anyhow::{Context, Result, bail};

use super::connection::Connection;
use super::output::Format;
use crate::api::marks::ANCHOR;
use crate::api::{Entry, FluxKind, Place, Resource};

// What each command about one release takes. It goes last, since the flags after it would come under its heading.
#[derive(clap::Args)]
pub struct Target {
    /// ks/NAME or hr/NAME. KIND NAME and KIND/NAMESPACE/NAME work too
    #[arg(value_name = "KIND/NAME", required = true, num_args = 1..=2)]
    release: Vec<String>,
    /// How to print the result
    #[arg(short, long, value_enum, default_value_t)]
    pub output: Format,
    #[command(flatten)]
    pub connection: Connection,
}

impl Target {
    pub fn place(&self) -> Result<Place> {
        parse(&self.release.join("/"), &self.connection.namespace)
    }
}

#[derive(clap::Args)]
pub struct Namespaces {
    /// Look in every namespace
    #[arg(short = 'A', long = "all-namespaces")]
    pub all: bool,
}

impl Namespaces {
    /// Empty for all of them.
    pub fn chosen(&self, connection: &Connection) -> Result<String> {
        if self.all {
            return Ok(String::new());
        }
        validate(&connection.namespace, "any")?;
        Ok(connection.namespace.clone())
    }
}

pub fn kind_named(word: &str) -> Option<FluxKind> {
    let is_named = |kind: &FluxKind| {
        let word = word.strip_suffix(kind.group()).and_then(|word| word.strip_suffix('.')).unwrap_or(word);
        [kind.short_name(), kind.name(), kind.plural()].iter().any(|name| name.eq_ignore_ascii_case(word))
    };
    FluxKind::ALL.into_iter().find(is_named)
}

pub fn parse(text: &str, namespace: &str) -> Result<Place> {
    let (kind, namespace, name) = match text.split('/').collect::<Vec<_>>()[..] {
        [kind, name] => (kind, namespace, name),
        [kind, namespace, name] => (kind, namespace, name),
        _ => bail!("'{text}' names no release: write ks/NAME or hr/NAME"),
    };
    let kind = kind_named(kind).with_context(|| format!("'{kind}' cannot be gated: write ks/NAME or hr/NAME"))?;
    validate(namespace, name)?;
    Ok(Resource::of(kind).at(namespace, name))
}

/// Both end up in a URL.
fn validate(namespace: &str, name: &str) -> Result<()> {
    let entry = Entry { name: name.into(), namespace: Some(namespace.into()), ..Entry::default() };
    match entry.malformed() {
        Some(problem) => bail!(problem),
        None if namespace.is_empty() => bail!("the namespace is empty"),
        None if name == ANCHOR => bail!("{ANCHOR} belongs to flux-deps and is not a release"),
        None if name.contains(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c)) => {
            bail!("'{name}' is not a name")
        }
        None => Ok(()),
    }
}

pub fn not_found(place: &Place) -> String {
    format!("{} not found", place.id())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_is_named_as_flux_kubectl_or_our_own_output_name_it() {
        for text in ["hr/db", "helmrelease/db", "helmreleases.helm.toolkit.fluxcd.io/db", "HelmRelease/apps/db"] {
            let namespace = if text.contains("apps") { "other" } else { "apps" };
            assert_eq!(parse(text, namespace).unwrap().id(), FluxKind::HelmRelease.id("apps", "db"), "{text}");
        }
    }

    #[test]
    fn what_names_no_release_is_refused() {
        for text in ["db", "pod/db", "ks/", "ks//db", "ks/../db", "ks/db?watch=1", "ks/a/b/c", "ks/flux-deps-anchor"] {
            assert!(parse(text, "apps").is_err(), "{text}");
        }
    }
}
